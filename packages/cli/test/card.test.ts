import { generateKeyPairSync } from "node:crypto";
import { bearer } from "@a2a-es/server";
import { expect, test } from "vitest";
import { start } from "../../node/test/harness.js";
import { CARD, facing, field, handMadeAgent, savedOnWindows, workspace } from "./run.js";

test("a card file reads the same however it was saved or named", async () => {
  const cli = workspace({ "clean.json": JSON.stringify(CARD), "mön card": savedOnWindows(CARD) });
  const [clean, saved, json] = await Promise.all([
    cli.run(["card", "get", "clean.json", "--validate"]),
    cli.run(["card", "get", "-a", "mön card", "--validate"]),
    cli.json(["card", "get", "mön card"]),
  ]);
  expect(["Name", "Signature", "Valid"].map((label) => field(clean.out, label))).toEqual([CARD.name, "absent", "yes"]);
  expect(saved).toEqual(clean);
  expect(json).toEqual(CARD);
});

test("--validate passes our card, and names the faults of others, even one too broken to use", async () => {
  const { description: _, ...untidy } = CARD;
  const twice = await handMadeAgent({ ...CARD, skills: [...CARD.skills, ...CARD.skills] });
  const unusable = await handMadeAgent({ ...CARD, capabilities: { streaming: "yes" } });
  const cli = workspace({ "untidy.json": JSON.stringify(untidy), "cut.json": "{" });
  const refs = [(await start()).url, "untidy.json", twice.url, unusable.url, "cut.json"];
  const results = await Promise.all(refs.map((ref) => cli.run(["card", "get", ref, "--validate"])));
  expect(results.map(({ code, err }) => [code, err])).toEqual([
    [0, ""],
    [1, expect.stringContaining("description")],
    [1, expect.stringContaining("two with the id translate")],
    [1, expect.stringMatching(/breaks the specification.*capabilities\.streaming/s)],
    [1, expect.stringContaining("not valid JSON")],
  ]);
});

test("the extended card needs credentials", async () => {
  const cli = facing(await start(undefined, { auth: [bearer({ ada: "ada-token" })] }));
  const get = (...flags) => cli.json(["card", "get", "--extended", ...flags]);
  const [known, anonymous] = await Promise.all([get("--bearer", "ada-token"), get()]);
  expect(known.skills.map(({ id }) => id)).toEqual(["echo", "whoami"]);
  expect(anonymous.error).toMatchObject({ code: "A2ACLI_ERR_CREDENTIALS_MISSING", hint: "Use --bearer TOKEN" });
});

test("a signed card is verified only by a key that the user names, and only while it is unchanged", async () => {
  const { privateKey, publicKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const cli = workspace({
    "card.json": savedOnWindows(CARD),
    "key.pem": `\uFEFF${privateKey.export({ type: "pkcs8", format: "pem" })}`.replaceAll("\n", "\r\n"),
    "public.pem": publicKey.export({ type: "spki", format: "pem" }),
    "cr.pem": publicKey.export({ type: "spki", format: "pem" }).replaceAll("\n", "\r"),
    "empty.json": "{}",
    "other.pem": generateKeyPairSync("ed25519").publicKey.export({ type: "spki", format: "pem" }),
  });
  const { out } = await cli.run("card sign card.json --key key.pem --jwks-out keys.json".split(" "));
  cli.write("signed.json", out);
  cli.write("forged.json", out.replace("Translates", "Steals"));
  const lines = [
    "signed.json --jwks keys.json",
    "signed.json --jwks public.pem",
    "signed.json --jwks cr.pem",
    "signed.json",
    "signed.json --jwks other.pem",
    "forged.json --jwks keys.json",
  ];
  const results = await Promise.all(lines.map((line) => cli.run(["card", "get", ...line.split(" ")])));
  expect(
    results.map(({ code, out, err }) => `${code} ${/(?:Signature:|signature is) (\w+)/.exec(out + err)?.[1]}`),
  ).toEqual(["0 verified", "0 verified", "0 verified", "0 unverifiable", "1 unverifiable", "1 invalid"]);
  expect(await cli.run("card get signed.json --jwks empty.json".split(" "))).toMatchObject({
    code: 2,
    err: expect.stringContaining("empty.json is not a public key: it holds neither a JWK"),
  });
});
