import { expect, test } from "vitest";
import { checkCard } from "./offline.js";

const CARD = {
  name: "Translator",
  description: "Translates",
  version: "1",
  supportedInterfaces: [{ url: "https://agent.example/a2a", protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
  capabilities: {},
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
  skills: [],
};

const problemsIn = async (card) => (await checkCard(card)).flatMap(({ failure }) => failure?.actual ?? []);

test("every departure from the schema is named, without the rest of the card", async () => {
  expect(await problemsIn(CARD)).toEqual([]);
  const skills = [{ id: "a", name: "A", description: "Does A" }];
  const [problems] = await problemsIn({ ...CARD, name: undefined, version: 1, skills });
  expect(problems.split("; ").sort()).toEqual([
    "AgentCard lacks name",
    "AgentCard.skills[0] lacks tags",
    "AgentCard.version must be string, and is 1",
  ]);
});

test("a wrong member of a union is one problem", async () => {
  const securitySchemes = { key: { apiKeySecurityScheme: { location: "header", name: 1 } } };
  expect(await problemsIn({ ...CARD, securitySchemes })).toEqual([
    "AgentCard.securitySchemes.key.apiKeySecurityScheme.name must be string, and is 1",
  ]);
});

test("a card with very many problems gets a short list", async () => {
  const withSkills = (length) => problemsIn({ ...CARD, skills: Array.from({ length }, () => ({})) });
  expect(await withSkills(100)).toEqual([expect.stringMatching(/; and 390 more$/)]);
  expect(await withSkills(100_000)).toEqual(["AgentCard.skills[0] lacks id"]);
});
