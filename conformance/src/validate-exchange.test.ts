import { expect, test } from "vitest";
import { validateExchange } from "./validate-exchange.js";

const task = { id: "t", status: { state: "TASK_STATE_WORKING", timestamp: "2026-01-01T00:00:00Z" } };
const envelope = (members) => JSON.stringify({ jsonrpc: "2.0", id: 1, ...members });

async function rulesBroken(body, { type = "application/json", status = 200, ...captured } = {}) {
  const response = { status, headers: { "content-type": type }, body };
  const base = { binding: "jsonrpc", version: "1.0", operation: "getTask", requestBody: '{"id":1}', response };
  return (await validateExchange({ ...base, ...captured })).map(({ rule }) => rule.id);
}

test("a sound answer has no problems, on any binding", async () => {
  expect(await rulesBroken(envelope({ result: task }))).toEqual([]);
  expect(await rulesBroken(JSON.stringify(task), { binding: "rest" })).toEqual([]);
  expect(await rulesBroken(`${JSON.stringify(task)}\n`, { binding: "grpc", status: "OK" })).toEqual([]);
});

test("each flaw is named by its rule", async () => {
  expect(await rulesBroken(envelope({ result: task, id: "1" }))).toEqual(["jsonrpc-envelope"]);
  expect(await rulesBroken(envelope({ result: { ...task, context_id: "c" } }))).toEqual(["camel-case"]);
  expect(await rulesBroken(envelope({ result: task }).replace("Z", "+01:00"))).toEqual(["timestamps"]);
  expect(await rulesBroken(envelope({ error: { code: -32001, message: "Gone", data: {} } }))).toEqual([
    "error-details",
  ]);
  expect(await rulesBroken(envelope({ result: task }), { version: "0.3" })).toEqual(["schema"]);
});

test("a refusal by HTTP need not know the request's id, but any other answer must", async () => {
  const refusal = envelope({ id: null, error: { code: -32000, message: "No" } });
  for (const status of [401, 403, 413, 429]) expect(await rulesBroken(refusal, { status })).toEqual([]);
  expect(await rulesBroken('{"message":"Unauthorized"}', { status: 401 })).toEqual([]);
  expect(await rulesBroken(refusal)).toEqual(["jsonrpc-envelope"]);
  expect(await rulesBroken(refusal.replace("null", "2"), { status: 401 })).toEqual(["jsonrpc-envelope"]);
});

test("the answer to an invalid request may have a null id", async () => {
  const refusal = (code) => envelope({ id: null, error: { code, message: "No" } });
  expect(await rulesBroken(refusal(-32600))).toEqual([]);
  expect(await rulesBroken(refusal(-32602))).toEqual(["jsonrpc-envelope"]);
});

test("every event of a stream is judged", async () => {
  const body = `data: ${JSON.stringify({ task })}\n\ndata: {"statusUpdate":{}}\n\n`;
  expect(await rulesBroken(body, { binding: "rest", operation: "subscribeToTask", type: "text/event-stream" })).toEqual(
    ["schema"],
  );
});
