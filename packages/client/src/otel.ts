import { A2AError } from "@a2a-es/core";
import { whenOver } from "@a2a-es/core/binding";
import { operations, SERVICE_NAME } from "@a2a-es/types";
import { context, metrics, propagation, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import type { Interceptor } from "./options.js";

/**
 * An interceptor that gives each attempt an OpenTelemetry span and a duration, and passes the trace on to the agent.
 * Trace headers can hold baggage, so they go only where credentials would.
 */
export function openTelemetry(): Interceptor {
  const tracer = trace.getTracer("@a2a-es/client");
  const duration = metrics.getMeter("@a2a-es/client").createHistogram("a2a.client.call.duration", { unit: "s" });
  return (call, next) => {
    const { name, streaming } = operations[call.method];
    const attributes = {
      "rpc.method": name,
      "a2a.transport": call.interface.protocolBinding,
      "a2a.version": call.interface.protocolVersion,
    };
    const span = tracer.startSpan(`${SERVICE_NAME}/${name}`, { kind: SpanKind.CLIENT, attributes });
    const active = trace.setSpan(context.active(), span);
    if (call.trusts(call.origin)) propagation.inject(active, call.headers);
    const started = performance.now();
    return whenOver(context.with(active, next), streaming, (error) => {
      const outcome = error ? { "error.type": error instanceof A2AError ? error.code : (error as Error).name } : {};
      if (error) span.setAttributes(outcome).setStatus({ code: SpanStatusCode.ERROR });
      span.end();
      duration.record((performance.now() - started) / 1000, { ...attributes, ...outcome });
    });
  };
}
