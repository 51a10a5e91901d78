// Audit lines, spans and metrics.
import { openTelemetry as clientTelemetry } from "@a2a-es/client/otel";
import { bearer } from "@a2a-es/server";
import { openTelemetry } from "@a2a-es/server/otel";
import { metrics, trace } from "@opentelemetry/api";
import { MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { expect, test } from "vitest";
import { start, TRANSPORTS } from "./harness.js";

test("the audit trail says who did what, and holds no secret or content", async () => {
  const lines = [];
  const record = (message, fields) => lines.push({ message, ...fields });
  const server = await start(undefined, {
    auth: [bearer({ ada: "top-secret" })],
    logger: { info: record, warn: record, error: record },
  });
  const remote = await server.client({ headers: { authorization: "Bearer top-secret" } });
  const { task } = await remote.send("private words");
  await remote.cancelTask({ id: task.id }).catch(() => {});
  await remote.send("hi", { headers: { authorization: "Bearer wrong-secret" } }).catch(() => {});
  expect(lines).toMatchObject([
    { event: "call", operation: "sendMessage", outcome: "OK", principal: "ada", taskId: task.id, version: "1.0" },
    { event: "call", operation: "cancelTask", outcome: "TASK_NOT_CANCELABLE", principal: "ada", taskId: task.id },
    { event: "refusal", outcome: "UNAUTHENTICATED" },
  ]);
  expect(JSON.stringify(lines)).not.toMatch(/secret|private/);
});

class OnDemandReader extends MetricReader {
  async onShutdown() {}
  async onForceFlush() {}
}

const exporter = new InMemorySpanExporter();
const reader = new OnDemandReader();
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));

test.each(TRANSPORTS)("over %s one trace runs from the client through the server into the agent", async (transport) => {
  exporter.reset();
  const server = await start(
    async function* () {
      trace.getTracer("agent").startSpan("own work").end();
      yield "done";
    },
    { observers: [openTelemetry()] },
  );
  const remote = await server.client({ transport, interceptors: [clientTelemetry()] });
  await remote.stream("hi").result();
  await expect.poll(() => exporter.getFinishedSpans().length).toBe(4);
  const spans = exporter.getFinishedSpans();
  expect(new Set(spans.map((span) => span.spanContext().traceId)).size).toBe(1);
  const method = "lf.a2a.v1.A2AService/SendStreamingMessage";
  expect(spans.map(({ name }) => name).sort()).toEqual([method, method, "own work", "turn Test"]);

  const { scopeMetrics } = (await reader.collect()).resourceMetrics;
  const points = Object.fromEntries(
    scopeMetrics.flatMap((scope) => scope.metrics).map(({ descriptor, dataPoints }) => [descriptor.name, dataPoints]),
  );
  expect(Object.keys(points).sort()).toEqual([
    "a2a.client.call.duration",
    "a2a.server.call.duration",
    "a2a.server.turn.duration",
    "a2a.server.turns.running",
  ]);
  expect(points["a2a.server.turns.running"][0].value).toBe(0);
});
