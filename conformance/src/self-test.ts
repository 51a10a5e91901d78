// The reference agent, set up so that every part of the suite has something to test.

import { generateKeyPairSync, type KeyObject, randomUUID } from "node:crypto";
import { type RunningServer, type ServeOptions, serve } from "@a2a-es/node";
import { type Agent, bearer, memoryStore } from "@a2a-es/server";
import type { JWK } from "jose";
import type { ConformanceOptions } from "./options.js";
import { referenceAgent } from "./reference-agent/index.js";
import type { Report } from "./results.js";
import { runConformance } from "./run/run-conformance.js";

export interface Subject {
  server: RunningServer;
  /** What a run needs to test all of it. */
  options: ConformanceOptions;
}

/** Serves an agent on a free loopback port, with two callers and a second tenant. */
export async function serveSubject(agent: Agent = referenceAgent, overrides: ServeOptions = {}): Promise<Subject> {
  const tokens = { first: randomUUID(), second: randomUUID() };
  const server = await serve(agent, {
    store: memoryStore(),
    auth: [bearer(tokens)],
    tenants: { second: agent },
    push: { allow: ["127.0.0.1"], retryMs: 100 },
    // The warnings would be of webhooks that the suite refuses on purpose.
    logger: { ...console, info() {}, warn() {} },
    ...overrides,
  });
  const options = {
    headers: { authorization: `Bearer ${tokens.first}` },
    otherHeaders: { authorization: `Bearer ${tokens.second}` },
    otherTenant: "second",
    webhook: { required: true },
    timeoutMs: 20_000,
    // Most of the time goes in waiting for slow scripted tasks.
    concurrency: 48,
  };
  return { server, options };
}

/** Serves the reference agent with a signed card, tests it over real sockets, and stops it. */
export async function testReferenceAgent(options: ConformanceOptions = {}): Promise<Report> {
  const keys = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const jwkOf = (key: KeyObject): JWK => ({ ...key.export({ format: "jwk" }), kid: "self-test", alg: "ES256" });
  const subject = await serveSubject(referenceAgent, { signingKeys: [jwkOf(keys.privateKey)] });
  const jwks = { keys: [jwkOf(keys.publicKey)] };
  // Credentials in the environment are meant for another agent.
  const given = Object.entries(options).filter(
    ([name, value]) => value !== undefined && !/(headers|apiKey)$/i.test(name),
  );
  try {
    return await runConformance(subject.server.url, { ...subject.options, jwks, ...Object.fromEntries(given) });
  } finally {
    await subject.server.close({ graceMs: 0 });
  }
}
