import { expect, test } from "vitest";
import { runAgainst } from "../../test/run.js";
import { jwks, signatureOver } from "../../test/signing.js";

const CARD = {
  name: "Example",
  description: "",
  capabilities: { streaming: false, extensions: [] },
  supportedInterfaces: [{ url: "http://127.0.0.1:0", protocolBinding: "JSONRPC", protocolVersion: "1.0", tenant: "" }],
  skills: [],
};

const INTERFACES =
  '"supportedInterfaces":[{"protocolBinding":"JSONRPC","protocolVersion":"1.0","url":"http://127.0.0.1:0"}]';

async function statusOver(payload, options = { jwks }, card = CARD) {
  const json = { ...card, signatures: [await signatureOver(payload)] };
  const { results } = await runAgainst({ cardCall: () => ({ json }) }, { only: ["signature.verifies"], ...options });
  return results[0].status;
}

test.for([
  [
    "the form of section 8.4.1",
    `{"capabilities":{"streaming":false},"description":"","name":"Example","skills":[],${INTERFACES}}`,
    "pass",
  ],
  ["the official SDKs' form", `{"capabilities":{"streaming":false},"name":"Example",${INTERFACES}}`, "pass"],
  [
    "a form that leaves a value uncovered",
    `{"capabilities":{},"description":"","name":"Example","skills":[],${INTERFACES}}`,
    "fail",
  ],
  ["the card with its defaults left in", CARD, "fail"],
])("a signature over %s", async ([, payload, status]) => {
  expect(await statusOver(payload)).toBe(status);
});

test.for([
  ["a security requirement without scopes", { securityRequirements: [{ schemes: { token: {} } }] }],
  ["text that RFC 8785 cannot write", { version: "\ud800" }],
])("a signature that leaves out %s fails", async ([, more]) => {
  const payload = `{"capabilities":{"streaming":false},"name":"Example",${INTERFACES}}`;
  expect(await statusOver(payload, { jwks }, { ...CARD, ...more })).toBe("fail");
});

test("a signature whose key cannot be had is not tested", async () => {
  expect(await statusOver(CARD, {})).toBe("could-not-test");
});
