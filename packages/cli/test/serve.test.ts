import { readFileSync } from "node:fs";
import { connect, data, file, textOf } from "@a2a-es/client";
import { runConformance } from "@a2a-es/conformance";
import { expect, test } from "vitest";
import { eventually, workspace } from "./run.js";

const listening = (cli, ...args) =>
  cli.launch(["serve", "--port", "0", "--store", "memory", ...args]).printed(/listening on (\S+)\n/);

test("init writes an agent that is served before anything is installed, and passes the suite", async () => {
  const cli = workspace({ "app/.gitignore": "mine" });
  expect(await cli.run(["init", "app"])).toMatchObject({ code: 0 });
  const url = await listening(cli, "app/agent.ts", "--allow-webhook", "127.0.0.1");
  expect(textOf(await (await connect(url)).send("one two three"))).toBe("Words: 3");
  const report = await runConformance(url);
  expect(report.results.filter(({ status }) => status === "fail")).toEqual([]);
  expect(report.verdict).toBe("pass");
  expect(readFileSync(cli.path("app/.gitignore"), "utf8")).toBe("mine");
  expect(await cli.run(["init", "app"])).toMatchObject({ code: 2, err: expect.stringContaining("already exists") });
});

test("serves TypeScript outside any package, with its imports and its protocol errors", async () => {
  const cli = workspace({
    "mood.ts": "export enum Mood { Glad = 'glad' }",
    "my agent.ts": `\uFEFFimport { A2AError } from "@a2a-es/server";\r
      import { agent } from "a2a-es/server";\r
      import { Mood } from "./mood.js";\r
      const mood: Mood = await Promise.resolve(Mood.Glad);\r
      export default agent({ name: "A", description: "B" }, ({ text }) => {
        if (text === "no") throw new A2AError("UNSUPPORTED_OPERATION", "Not that");
        return mood;
      });`,
  });
  const remote = await connect(await listening(cli, "my agent.ts"));
  expect(textOf(await remote.send("hi"))).toBe("glad");
  await expect(remote.send("no")).rejects.toThrow("Not that");
});

test("under npx, the commands to run next begin with it", async () => {
  const { out } = await workspace({}, { npm_command: "exec" }).run(["init"]);
  expect(out).toContain("Serve: npx a2a-es serve agent.ts\n");
});

test("--cors admits the origin of a page's address, and no other", async () => {
  const cli = workspace();
  const url = await listening(cli, "--cors", "http://localhost:5173/");
  const allowed = async (origin) =>
    (await fetch(url, { method: "OPTIONS", headers: { origin } })).headers.get("access-control-allow-origin");
  expect(await allowed("http://localhost:5173")).toBe("http://localhost:5173");
  expect(await allowed("http://localhost:5174")).toBeNull();
  expect(await cli.run(["serve", "--port", "0", "--cors", "localhost:5173"])).toMatchObject({
    code: 2,
    err: expect.stringContaining("Expected an origin"),
  });
});

test("says why a module cannot be served", async () => {
  const cli = workspace({
    "none.mjs": "setInterval(() => {}, 1000); export default 1",
    "bad.ts": "const = 1",
    "throws.ts": "\nthrow new Error('No key')",
  });
  const results = await Promise.all(
    ["none.mjs", "bad.ts", "throws.ts", "gone.ts"].map((name) => cli.run(["serve", name, "--port", "0"])),
  );
  expect(results.map(({ err }) => err)).toEqual([
    expect.stringContaining("no agent as its default export"),
    expect.stringContaining("bad.ts:1:6"),
    expect.stringMatching(/No key.*throws.ts:2/s),
    expect.stringContaining("There is no file gone.ts"),
  ]);
});

test("--exec gives a program the message as input only, and tells callers nothing about it", async () => {
  const cli = workspace({}, { SECRET: "hush" });
  const url = await listening(cli, "--exec", `tr a-z A-Z; echo "$SECRET" >&2; exit 3 # hush`, "--name", "Shout");
  const remote = await connect(url);
  const { task } = await remote.send(["$(echo é); `id`", data({ a: 1 }), file(Buffer.from("bytes"))]);
  expect(textOf(task.artifacts[0])).toBe('$(ECHO é); `ID`\n{"A":1}\nBYTES');
  expect([task.status.state, textOf(task.status.message)]).toEqual([
    "TASK_STATE_FAILED",
    "The program ended with status 3",
  ]);
  expect(remote.card.name).toBe("Shout");
  expect(JSON.stringify([remote.card, task])).not.toMatch(/hush|a-z|a2a-es-cli-/);
});

test("--exec streams output, and a cancel ends everything that the program started", async () => {
  const cli = workspace();
  const remote = await connect(
    await listening(
      cli,
      "--exec",
      "(while :; do sleep 0.05; done) & trap 'wait $!; echo $? > ended' TERM; echo ready; wait",
    ),
  );
  const stream = remote.stream("go");
  for await (const { artifactUpdate } of stream)
    if (artifactUpdate) await remote.cancelTask({ id: artifactUpdate.taskId });
  expect([textOf(stream.task.artifacts[0]), stream.task.status.state]).toEqual(["ready\n", "TASK_STATE_CANCELED"]);
  await eventually(() => expect(readFileSync(cli.path("ended"), "utf8")).toBe("143\n"));
});

test("--tokens admits the store's tokens, beside those of --bearer", async () => {
  const cli = workspace();
  const { token } = await cli.json(["token", "create", "grace"]);
  const url = await listening(cli, "--store", "sqlite:a2a-es.sqlite", "--tokens", "--bearer", "ada=ada-token");
  const results = await Promise.all(
    [token, "ada-token", "other"].map((each) => cli.json(["send", "whoami", "-a", url, "--bearer", each])),
  );
  expect(results.map(({ task, error }) => error?.code ?? task.artifacts[0].parts[0].data.principal)).toEqual([
    "grace",
    "ada",
    "A2ACLI_ERR_AUTH_FAILED",
  ]);
});
