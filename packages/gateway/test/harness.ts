// Real gateways on loopback, closed when the test that asked for them ends.
import { connect } from "@a2a-es/client";
import { registryClient, serveGateway } from "@a2a-es/gateway";
import { agent, bearer, memoryStore } from "@a2a-es/server";
import { onTestFinished } from "vitest";
import { recordingLogger, start } from "../../node/test/harness.js";

export const as = (name) => ({ authorization: `Bearer ${name}-token` });
export const LOOPBACK = { allow: ["127.0.0.1"] };

/** By default Ada and Bob may call it, and may register agents on loopback. */
export async function startGateway(options = {}) {
  const logger = recordingLogger();
  const gateway = await serveGateway({
    store: memoryStore(),
    auth: [bearer({ ada: "ada-token", bob: "bob-token", eve: "eve-token" })],
    logger,
    ...options,
    registry: { ...LOOPBACK, ...options.registry },
  });
  onTestFinished(() => gateway.close({ graceMs: 0 }));
  return {
    ...gateway,
    logs: logger.lines,
    registry: (who = "ada") => registryClient(gateway.url, { headers: who ? as(who) : undefined }),
    client: (name, who = "ada", own = {}) =>
      connect(`${gateway.url}/agents/${name}`, {
        cache: false,
        retries: 0,
        headers: who ? as(who) : undefined,
        ...own,
      }),
  };
}

/** An agent that answers with its own name, in a task. `ask` pauses it first. */
export function startNamed(name, skills?, options = {}) {
  const named = agent({ name, description: `The ${name} agent`, skills }, async function* ({ text }) {
    if (text === "ask") return { statusUpdate: { status: { state: "TASK_STATE_INPUT_REQUIRED" } } };
    yield name;
  });
  return start(named, options);
}

export const cardAt = (url, fields = {}) => ({
  name: "Listed",
  description: "An agent",
  version: "1",
  supportedInterfaces: [{ url, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
  capabilities: {},
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
  skills: [{ id: "default", name: "Default", description: "Does things", tags: ["plain"] }],
  ...fields,
});

export const failure = (promise) =>
  promise.then(
    () => Promise.reject(new Error("It did not fail")),
    (error) => error,
  );
