// One server under test, in a process of its own.
import type { Observer } from "@a2a-es/server";
import { answerParent, specOfProcess } from "./answering.js";
import { JWT, type ServerSpec } from "./server-spec.js";

const spec = specOfProcess<ServerSpec>();

async function listen(): Promise<string> {
  const { side, database, principal, scheme, host } = spec;
  if (side === "peer") {
    const store = database ? await (await import("../peers/sdk-sql-store.js")).sdkSqlStore(database) : undefined;
    return (await (await import("../peers/sdk-server.js")).serveSdk(store)).url;
  }
  const { referenceAgent } = await import("@a2a-es/conformance/reference-agent");
  const { serve } = await import("@a2a-es/node");
  const { bearer, hmac, jwt, managedTokens, memoryStore } = await import("@a2a-es/server");
  const store = database ? await (await import("./databases.js")).openDatabase(database) : memoryStore();
  const auth = principal ? [bearer({ [principal]: principal })] : [];
  if (scheme) auth.push(scheme === "jwt" ? jwt(JWT) : hmac({ ada: JWT.secret }));
  if (spec.managedTokens) auth.push(managedTokens());
  if (host) return (await import("./hosts.js")).mount(host, { store, auth });
  const tenants = Object.fromEntries(
    Array.from({ length: spec.tenants ?? 0 }, (_, index) => [`t${index}`, referenceAgent]),
  );
  const observers = spec.telemetry ? [await telemetry()] : [];
  return (await serve(referenceAgent, { store, auth, tenants, observers, push: { allow: ["127.0.0.1"] } })).url;
}

async function telemetry(): Promise<Observer> {
  const { metrics } = await import("@opentelemetry/api");
  const { MeterProvider, PeriodicExportingMetricReader, InMemoryMetricExporter } = await import(
    "@opentelemetry/sdk-metrics"
  );
  new (await import("@opentelemetry/sdk-trace-node")).NodeTracerProvider().register();
  const reader = new PeriodicExportingMetricReader({ exporter: new InMemoryMetricExporter(0) });
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
  return (await import("@a2a-es/server/otel")).openTelemetry();
}

answerParent(await listen());
