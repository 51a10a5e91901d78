import { A2AService } from "@a2a-es/proto";
import { generateAgentCardSignature, verifyAgentCardSignature } from "@a2a-js/sdk";
import { getOption } from "@bufbuild/protobuf";
import fc from "fast-check";
import { exportJWK, generateKeyPair, importJWK } from "jose";
import { describe, expect, test, vi } from "vitest";
import { json } from "../../../client/test/mock-agent.js";
import { mock } from "../../../node/test/harness.js";
import { field_behavior } from "../../../proto/src/gen/es/google/api/field_behavior_pb.js";
import { messageArbitrary } from "../../../types/test/arbitraries.js";
import { signCard, verifyCard } from "./index.js";
import { payloadsOf } from "./payloads.js";

async function keyPair(alg = "ES256", kid = alg) {
  const pair = await generateKeyPair(alg, { extractable: true });
  return {
    secret: { ...(await exportJWK(pair.privateKey)), kid },
    trusted: { ...(await exportJWK(pair.publicKey)), kid },
  };
}

const { secret, trusted } = await keyPair();
const supportedInterfaces = [{ url: "https://agent.example", protocolBinding: "JSONRPC", protocolVersion: "1.0" }];
const sparse = {
  name: "Agent",
  description: "",
  version: "1",
  supportedInterfaces,
  capabilities: { streaming: false },
  defaultInputModes: [],
  defaultOutputModes: [],
  skills: [],
};
const full = {
  ...sparse,
  description: "é",
  defaultInputModes: ["a"],
  defaultOutputModes: ["b"],
  skills: [{ id: "s", name: "S", description: "d", tags: ["t"] }],
};
const guarded = {
  ...full,
  securitySchemes: { cert: { mtlsSecurityScheme: {} } },
  securityRequirements: [{ schemes: { cert: {} } }],
};
const stateOf = async (card, keys = trusted) => (await verifyCard(card, keys)).state;

test("the payload keeps REQUIRED and explicitly set fields, drops other defaults, and sorts", () => {
  const [text] = payloadsOf({
    ...sparse,
    iconUrl: null,
    signatures: [{}],
    capabilities: { streaming: false, extensions: [] },
  }).texts;
  expect(text).toBe(
    '{"capabilities":{"streaming":false},"defaultInputModes":[],"defaultOutputModes":[],"description":"","name":"Agent","skills":[],' +
      '"supportedInterfaces":[{"protocolBinding":"JSONRPC","protocolVersion":"1.0","url":"https://agent.example"}],"version":"1"}',
  );
});

test("changing, removing or adding any value breaks the signature", async () => {
  const pathsIn = (value, path = []) =>
    value && typeof value === "object"
      ? Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])])
      : [];
  const cards = messageArbitrary(
    A2AService.method.getExtendedAgentCard.output,
    (field) => getOption(field, field_behavior).length > 0,
  );
  await fc.assert(
    fc.asyncProperty(
      fc.oneof(cards, fc.constant(guarded)),
      fc.array(fc.tuple(fc.nat(), fc.constantFrom("change", "remove", "add")), { minLength: 8 }),
      async (card, edits) => {
        const signed = await signCard(card, secret);
        expect(await stateOf(signed)).toBe("valid");
        const paths = pathsIn({ ...signed, signatures: undefined }).filter(([first]) => first !== "signatures");
        for (const [choice, edit] of edits) {
          const copy = structuredClone(signed);
          const path = paths[choice % paths.length];
          const parent = path.slice(0, -1).reduce((value, key) => value[key], copy);
          const [key, old] = [path.at(-1), parent[path.at(-1)]];
          // Taking out an empty REQUIRED field changes no value, as a reader puts it back.
          if (edit === "remove" && key === "capabilities" && Object.keys(old).length === 0) continue;
          if (edit === "change") parent[key] = typeof old === "boolean" ? !old : `${JSON.stringify(old)}!`;
          else if (Array.isArray(parent))
            parent.splice(key, Number(edit === "remove"), ...(edit === "add" ? [old] : []));
          else if (edit === "add") parent.added = "value";
          else delete parent[key];
          expect(await stateOf(copy), `${edit} ${path}`).toBe("invalid");
        }
      },
    ),
    { seed: 84, numRuns: 60 },
  );
});

test.each([{ name: "\ud800" }, { weight: JSON.parse("1e999") }])(
  "a card that RFC 8785 cannot write is invalid: %j",
  async (change) => {
    const card = { ...(await signCard(full, secret)), ...change };
    expect(await verifyCard(card, trusted)).toEqual({
      state: "invalid",
      reason: expect.stringContaining("no canonical form"),
    });
  },
);

test("any one trusted key is enough, whatever its type", async () => {
  const pairs = await Promise.all(["RS256", "EdDSA", "ES384"].map((alg) => keyPair(alg)));
  const signed = await signCard(
    full,
    pairs.map((pair) => pair.secret),
  );
  for (const pair of pairs)
    expect(await verifyCard(signed, [trusted, { keys: [pair.trusted] }])).toEqual({
      state: "valid",
      kid: pair.trusted.kid,
    });
  expect([await stateOf(signed), await stateOf(full)]).toEqual(["untrusted", "unsigned"]);
  await expect(signCard(full, trusted)).rejects.toThrow("private");
});

test("a key set's URL counts only when the user names it", async () => {
  const { url, requests } = await mock((_, response) => json(response, { keys: [trusted] }));
  const signed = await signCard(full, { ...secret, jku: url });
  expect([await stateOf(signed, []), requests.length]).toEqual(["untrusted", 0]);
  expect(await stateOf(signed, new URL(url))).toBe("valid");
});

describe("with the official SDK", () => {
  const theirSignature = async (card) =>
    generateAgentCardSignature(await importJWK(secret, "ES256"), { alg: "ES256", kid: "ES256", typ: "JOSE" })(
      structuredClone(card),
    );
  const theirCheck = verifyAgentCardSignature(async () => importJWK(trusted, "ES256"));
  vi.spyOn(console, "debug").mockImplementation(() => {});

  test.each([full, sparse])("each verifies the other's signature", async (card) => {
    await expect(theirCheck(await signCard(card, secret))).resolves.toBeUndefined();
    expect(await stateOf(await theirSignature(card))).toBe("valid");
  });

  test("its signature is refused where it leaves a value uncovered", async () => {
    const signed = await theirSignature(guarded);
    // To the SDK, the card is as good without its security.
    await expect(theirCheck({ ...signed, securitySchemes: {}, securityRequirements: [] })).resolves.toBeUndefined();
    expect(await stateOf(signed)).toBe("invalid");
    expect((await verifyCard(await theirSignature({ ...full, vendor: "x" }), trusted)).reason).toContain('"vendor"');
  });
});
