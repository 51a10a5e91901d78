// Hosts, authentication, tenants and the conformance suite.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { ConnectOptions, Interceptor } from "@a2a-es/client";
import { credentials } from "@a2a-es/client/auth";
import { SignJWT } from "jose";
import { BIN } from "./cli-rows.js";
import { HOST_NAMES } from "./hosts.js";
import { percentile } from "./measure.js";
import { type Contender, ours, type Row, serverCpu } from "./row.js";
import { JWT, type ServerSpec } from "./server-spec.js";
import { send, type Workload } from "./workloads.js";

const SUITE_ALLOWED_MS = 10_000;

/** Puts a header on each call. */
function withHeader(name: string, value: () => string | Promise<string>): ConnectOptions {
  const interceptor: Interceptor = async (call, proceed) => {
    call.headers[name] = await value();
    return proceed();
  };
  return { interceptors: [interceptor] };
}

async function newJwt(): Promise<string> {
  const jwt = new SignJWT({ iss: JWT.issuer, aud: JWT.audience, sub: "ada", jti: crypto.randomUUID() });
  return `Bearer ${await jwt.setProtectedHeader({ alg: "HS256" }).setExpirationTime("1d").sign(Buffer.from(JWT.secret))}`;
}

function configured(server: Partial<ServerSpec>, client: ConnectOptions, workload: Workload = send()): Contender {
  return { ...ours(client, workload), server: { side: "ours", ...server } };
}

/** The peer has none of these features, so it runs without. */
function featureRow(name: string, server: Partial<ServerSpec>, client: ConnectOptions = {}): Row {
  return {
    name: `send 100 B ${name}`,
    run: serverCpu(configured(server, client), { server: { side: "peer" }, client: {}, workload: send() }),
  };
}

/** Each call goes to another tenant, as far as there are any. */
function amongTenants(tenants: number): Contender {
  let next = 0;
  const route: ConnectOptions["interceptors"] = [
    (call, proceed) => {
      call.request = { ...(call.request as object), tenant: `t${next++ % tenants}` };
      return proceed();
    },
  ];
  return configured({ tenants }, { interceptors: route });
}

async function suiteRun(): Promise<number> {
  const start = performance.now();
  const { stdout } = await promisify(execFile)(process.execPath, [BIN, "conformance"]);
  assert.match(stdout, /pass/i);
  return (performance.now() - start) * 1000;
}

export const featureRows: Row[] = [
  ...HOST_NAMES.map((host) => featureRow(`in ${host}`, { host })),
  featureRow("with a bearer token", { principal: "ada" }, { headers: { authorization: "Bearer ada" } }),
  featureRow("with a JWT", { scheme: "jwt" }, { headers: { authorization: await newJwt() } }),
  featureRow("with a new JWT each time", { scheme: "jwt" }, withHeader("authorization", newJwt)),
  featureRow(
    "with an idempotency key",
    {},
    withHeader("idempotency-key", () => crypto.randomUUID()),
  ),
  featureRow("with OpenTelemetry", { telemetry: true }),
  featureRow(
    "with an HMAC signature",
    { scheme: "hmac" },
    { interceptors: [credentials({ hmac: { key: "ada", secret: JWT.secret } })] },
  ),
  {
    name: "send among 10,000 tenants against our own 1",
    target: 1 / 1.2,
    run: serverCpu(amongTenants(10_000), amongTenants(1)),
  },
  {
    name: "the whole conformance matrix, elapsed, against 10 s",
    target: 1,
    async run() {
      const times = [await suiteRun(), await suiteRun(), await suiteRun()];
      return { unit: "µs", ours: { value: percentile(times, 0.5) }, baseline: { value: SUITE_ALLOWED_MS * 1000 } };
    },
  },
];
