import { whenOver } from "@a2a-es/core/binding";
import { SERVICE_NAME } from "@a2a-es/types";
import { context, metrics, propagation, SpanKind, SpanStatusCode, type TextMapGetter, trace } from "@opentelemetry/api";
import { type ObservedCall, type Observer, outcomeOf, taskIdOf } from "./observing.js";

const SCOPE = "@a2a-es/server";
/** A caller's mistake is not an error of the server's span. */
const FAULTS = new Set(["INTERNAL", "UNAVAILABLE", "INVALID_AGENT_RESPONSE"]);

const headers: TextMapGetter<ObservedCall> = {
  keys: () => [],
  get: (call, name) => call.context.request?.header(name),
};

/**
 * Gives each call and each turn of a task an OpenTelemetry span and a duration, continuing the caller's trace. Register
 * your providers first.
 *
 * ```ts
 * await serve(hello, { store, observers: [openTelemetry()] });
 * ```
 */
export function openTelemetry(): Observer {
  const tracer = trace.getTracer(SCOPE);
  const meter = metrics.getMeter(SCOPE);
  const calls = meter.createHistogram("a2a.server.call.duration", { unit: "s" });
  const turns = meter.createHistogram("a2a.server.turn.duration", { unit: "s" });
  const running = meter.createUpDownCounter("a2a.server.turns.running");
  const refusals = meter.createCounter("a2a.server.refusals");
  const secondsSince = (start: number): number => (performance.now() - start) / 1000;

  return {
    refused: (error) => refusals.add(1, { "error.type": outcomeOf(error) }),
    call(call, next) {
      const { name, method, streaming } = call.operation;
      const attributes = { "rpc.method": name, "a2a.operation": method, "a2a.version": call.context.version };
      const parent = propagation.extract(context.active(), call, headers);
      const span = tracer.startSpan(`${SERVICE_NAME}/${name}`, { kind: SpanKind.SERVER, attributes }, parent);
      const started = performance.now();
      return whenOver(context.with(trace.setSpan(parent, span), next), streaming, (error, response) => {
        const outcome = error === undefined ? {} : { "error.type": outcomeOf(error) };
        span.setAttributes({ ...outcome, "a2a.tenant": call.context.tenant, "a2a.task.id": taskIdOf(call, response) });
        if (FAULTS.has(outcomeOf(error))) span.setStatus({ code: SpanStatusCode.ERROR });
        span.end();
        calls.record(secondsSince(started), { ...attributes, ...outcome });
      });
    },
    turn({ taskId, tenant }, { profile }) {
      const attributes = { "a2a.agent": profile.name };
      const span = tracer.startSpan(`turn ${profile.name}`, {
        attributes: { ...attributes, "a2a.task.id": taskId, "a2a.tenant": tenant },
      });
      const started = performance.now();
      running.add(1, attributes);
      return (state) => {
        if (state === "TASK_STATE_FAILED") span.setStatus({ code: SpanStatusCode.ERROR });
        span.setAttributes({ "a2a.task.state": state }).end();
        running.add(-1, attributes);
        turns.record(secondsSince(started), { ...attributes, "a2a.task.state": state });
      };
    },
  };
}
