// `npm run spec:update` in a copy of the checkout, and then that copy's server and client, with no edit by hand.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { collect, TRANSPORTS, userMessage } from "../../packages/node/test/harness.js";
import { messageArbitrary } from "../../packages/types/test/arbitraries.js";
import { copyCheckout, fingerprints } from "../test/checkout.js";
import { KINDS } from "../test/kinds.js";
import { ROOT, run, temporaryFolder } from "../workspace.js";
import { readSchema } from "./source.js";
import { generatedFolders, SCHEMA_FILE } from "./stage.js";

const schema = readFileSync(join(ROOT, SCHEMA_FILE), "utf8");
const adding = (text, additions) =>
  Object.entries(additions).reduce((all, [opening, lines]) => all.replace(`${opening} {`, `$& ${lines}`), text);

const EXTENDED = `${adding(schema, {
  "service A2AService": `
    rpc PokeTask(PokeRequest) returns (Kinds) { option (google.api.http) = { get: "/tasks/{id}:poke" }; }
    rpc WatchPokes(PokeRequest) returns (stream Kinds) { option (google.api.http) = { post: "/pokes" body: "*" }; }`,
  "message Message": "Kinds kinds = 90; oneof origin { string device = 91; int32 desk = 92; }",
  "message Part": "Colour colour = 90;",
  "message Artifact": "uint64 revision = 90;",
  "message Task": "int64 edition = 90;",
  "message SendMessageConfiguration": "int64 if_edition = 90;",
  "message GetTaskRequest": "optional int64 since_edition = 90;",
})
  .replace(/TASK_STATE_AUTH_REQUIRED = \d+;/, "$& TASK_STATE_DOZING = 90;")
  .replace("ROLE_AGENT = 2;", "$& ROLE_TOOL = 90;")}
  message PokeRequest { string id = 1; repeated Colour colours = 2; optional bool gently = 3; double force = 4; }
  ${KINDS}`;

let copy = "";
const downloads = temporaryFolder();
beforeAll(() => {
  copy = copyCheckout();
});
afterAll(() => {
  for (const folder of [copy, downloads]) rmSync(folder, { recursive: true });
});

/** Runs the command from another folder than the checkout, where the file is. */
function spec(command, text) {
  writeFileSync(join(downloads, "next.proto"), text);
  return run("npm", ["--prefix", copy, "run", "--silent", `spec:${command}`, "--", "next.proto"], { cwd: downloads });
}

test("checking and refusing change nothing", { timeout: 120_000 }, async () => {
  const before = fingerprints(copy);
  expect(await spec("check", EXTENDED)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("New RPC PokeTask"),
  });
  expect(await spec("check", `\uFEFF${schema.replaceAll("\n", "\r\n")}`)).toMatchObject({
    status: 0,
    stdout: "No differences in the protocol.\n",
  });
  await expect(readSchema("file:///nowhere/a2a.proto", downloads)).rejects.toThrow("Download the file");
  expect(await spec("update", adding(schema, { "message Task": "oops" }))).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^next.proto does not compile:\nnext.proto:\d+:.*Nothing was changed/s),
  });
  expect(fingerprints(copy)).toEqual(before);
});

describe("after an update", () => {
  let outcome = {};
  let changed = [];
  let kinds = [];
  /** The exports of the copy's packages. */
  const ours = {};

  beforeAll(async () => {
    const before = fingerprints(copy);
    outcome = await spec("update", EXTENDED);
    changed = Object.entries(fingerprints(copy)).flatMap(([path, hash]) => (hash === before[path] ? [] : path));
    const load = (name) => import(join(copy, "packages", name, "src/index.ts"));
    Object.assign(ours, ...(await Promise.all(["client", "node", "proto", "server", "store-sql"].map(load))));
    kinds = fc.sample(
      messageArbitrary(ours.KindsSchema, () => false),
      { seed: 7, numRuns: 10 },
    );
  }, 240_000);

  async function start(servable, { transport, store }) {
    const server = await ours.serve(servable, { store });
    onTestFinished(() => server.close({ graceMs: 0 }));
    return ours.connect(server.url, { transport, cache: false });
  }

  const echo = () =>
    ours.agent({ name: "Echo", description: "Echoes" }, async function* ({ message }) {
      yield ours.artifact(message.parts, { revision: "18446744073709551615" });
      return ours.complete({ parts: message.parts, kinds: message.kinds });
    });

  test("everything compiles, and only the schema, generated code and a minor changeset differ", () => {
    expect(outcome).toMatchObject({ status: 0, stdout: expect.stringContaining("Every package compiles") });
    const others = changed.filter((path) => !generatedFolders().some((folder) => path.startsWith(folder)));
    expect(others).toEqual([expect.stringMatching(/^.changeset\/spec-\w+.md$/), SCHEMA_FILE]);
    expect(readFileSync(join(copy, others[0]), "utf8")).toMatch(/"@a2a-es\/types": minor.*New field Task.edition/s);
  });

  test("the same schema again repairs stale code, and drafts nothing", { timeout: 240_000 }, async () => {
    const before = fingerprints(copy);
    writeFileSync(join(copy, "packages/types/schemas/v1/openapi.json"), "{}");
    expect(await spec("update", EXTENDED)).toMatchObject({ status: 0 });
    expect(fingerprints(copy)).toEqual(before);
  });

  describe.each(TRANSPORTS)("over %s", (transport) => {
    test.each(["memory", "SQLite"])("new fields reach the agent, the %s store and the caller", async (kind) => {
      const store =
        kind === "memory"
          ? ours.memoryStore()
          : await ours.sqliteStore(join(downloads, `${crypto.randomUUID()}.sqlite`));
      onTestFinished(() => store.close?.());
      const client = await start(echo(), { transport, store });
      for (const each of kinds) {
        const message = userMessage("", { parts: [{ text: "hi", colour: "COLOUR_BELOW" }], kinds: each, desk: 0 });
        const streamed = (await client.stream(message).result()).task;
        expect(await client.getTask({ id: streamed.id })).toEqual(streamed);
        expect(streamed.history[0]).toEqual({ ...message, taskId: streamed.id, contextId: streamed.contextId });
        expect(streamed.status.message.kinds).toEqual(each);
        expect(streamed.artifacts).toMatchObject([{ revision: "18446744073709551615", parts: message.parts }]);
      }
    });

    test("a new field of a send's configuration is an option of send and stream", async () => {
      const subject = ours.agent({ name: "X", description: "X" }, (turn) => JSON.stringify(turn.request.configuration));
      const client = await start(subject, { transport, store: ours.memoryStore() });
      const options = { ifEdition: "7", timeoutMs: 60_000, headers: { own: "1" } };
      for (const result of [await client.send("hi", options), await client.stream("hi", options).result()]) {
        expect(JSON.parse(ours.textOf(result))).toEqual({ ifEdition: "7" });
      }
    });

    test("new RPCs answer UnsupportedOperation", async () => {
      const client = await start(echo(), { transport, store: ours.memoryStore() });
      const unsupported = { code: "UNSUPPORTED_OPERATION", remote: true, message: expect.stringMatching(/implement/) };
      await expect(client.pokeTask({ id: "t" })).rejects.toMatchObject(unsupported);
      await expect(collect(client.watchPokes({ id: "t" }))).rejects.toMatchObject(unsupported);
    });

    test("a service that implements the new RPCs, query fields and state is served", async () => {
      const { card } = ours.createServer(echo(), { store: ours.memoryStore(), publicUrl: "http://127.0.0.1" });
      const poke = { id: "a/b", colours: ["COLOUR_RED", "COLOUR_FAR"], gently: false, force: -1.5e-9 };
      const service = {
        card,
        getTask: async ({ id, sinceEdition }) => ({
          id,
          edition: sinceEdition,
          status: { state: "TASK_STATE_DOZING" },
        }),
        pokeTask: async (request) => ({ plain: { ofStruct: request } }),
        async *watchPokes() {
          yield* kinds;
        },
      };
      const client = await start(service, { transport });
      expect(await client.getTask({ id: "t", sinceEdition: "9007199254740993" })).toEqual({
        id: "t",
        edition: "9007199254740993",
        status: { state: "TASK_STATE_DOZING" },
      });
      expect(await client.pokeTask(poke)).toEqual({ plain: { ofStruct: poke } });
      expect(await collect(client.watchPokes({}))).toEqual(kinds);
    });
  });
});
