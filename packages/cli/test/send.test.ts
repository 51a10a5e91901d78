import { authRequired, progress } from "@a2a-es/server";
import { expect, test } from "vitest";
import { serveSdk } from "../../../scripts/peers/sdk-server.js";
import { serveSdkV03 } from "../../../scripts/peers/sdk-v03-server.js";
import { task } from "../../client/test/mock-agent.js";
import { gate, MATRIX, start } from "../../node/test/harness.js";
import { facing, field, handMadeAgent, jsonLines, REPLY, savedOnWindows } from "./run.js";

test.for(MATRIX)("sends over $transport $version, named in any case", async ({ transport, version }) => {
  const cli = facing(await start());
  const flags = ["--transport", transport.toLowerCase(), "--a2a-version", version, "--debug", "-o", "json"];
  const { out, err, code } = await cli.run(["send", "hello", "there", ...flags]);
  expect(code).toBe(0);
  expect(JSON.parse(out).task.artifacts[0].parts).toEqual([{ text: "hello there" }]);
  expect(err).toContain(`Chose ${transport} ${version}`);
  expect(err).toMatch(/< .*(TASK_STATE_COMPLETED|"completed")/s);
});

test("talks to the official SDKs, and says when that means 0.3", async () => {
  const peers = await Promise.all([serveSdk(), serveSdkV03()]);
  try {
    const [current, old] = await Promise.all(peers.map((peer) => facing(peer).run(["send", "hi"])));
    expect([current.out, old.out]).toEqual([expect.stringContaining("  hi\n"), expect.stringContaining("  hi\n")]);
    expect([current.err, old.err]).toEqual(["", expect.stringContaining("Speaking A2A 0.3")]);
    const { error } = await facing(peers[1]).json(["send", "hi", "--a2a-version", "1.0"]);
    expect(error.code).toBe("VersionNotSupportedError");
  } finally {
    await Promise.all(peers.map((peer) => peer.close()));
  }
});

test("keeps the parts in order, each with its media type, and gives the task as the agent has it", async () => {
  const agent = await start();
  const cli = facing(agent, { "表.png": Buffer.from([1, 2, 3]), blob: "x", "d.json": savedOnWindows({ 名: [1] }) });
  const parts = "--file 表.png --text two --data d.json --file blob --media-type application/pdf --data -".split(" ");
  const { task } = await cli.json(["send", "one", ...parts, "--file", `${agent.url}/a.pdf`], { input: "null" });
  expect(task.artifacts[0].parts).toEqual([
    { text: "one" },
    { raw: "AQID", filename: "表.png", mediaType: "image/png" },
    { text: "two" },
    { data: { 名: [1] } },
    { raw: "eA==", filename: "blob", mediaType: "application/pdf" },
    { data: null },
    { url: `${agent.url}/a.pdf`, filename: "a.pdf", mediaType: "application/pdf" },
  ]);
  expect(task).toEqual(await (await agent.client()).getTask({ id: task.id }));
});

test("a question exits 0, and the command that it prints answers it", async () => {
  const cli = facing(await start());
  const asked = await cli.run(["send", "ask"]);
  expect(asked).toMatchObject({ code: 0, err: expect.stringContaining("input required") });
  expect(asked.out).toContain("Message:\n  What should I echo?\n\n");
  const { out } = await cli.run(field(asked.out, "Resume").replace('"<reply>"', "blue").split(" ").slice(1));
  expect([field(out, "Task ID"), field(out, "State")]).toEqual([field(asked.out, "Task ID"), "TASK_STATE_COMPLETED"]);
  expect(out).toContain("Text:\n  blue\n\n");
});

test("streams events as lines, and as text that ends with the ids", async () => {
  const cli = facing(await start());
  const [json, text] = await Promise.all([
    cli.run(["send", "--stream", "-o", "json", "chunks 2"]),
    cli.run(["send", "--stream", "chunks 3"]),
  ]);
  const events = jsonLines(json.out);
  expect(events.filter((event) => event.artifactUpdate)).toHaveLength(2);
  expect(events.at(-1).statusUpdate.status.state).toBe("TASK_STATE_COMPLETED");
  expect(text.out).toMatch(/Text:\n {2}0 1 2 \n\nTask ID: \S+\nContext ID: \S+\nState: TASK_STATE_COMPLETED\n$/);
});

test("stops at a request for authorization, though the agent keeps its stream open", async () => {
  const agent = await start(async function* () {
    yield authRequired("Sign in");
    await gate().opened;
  });
  expect((await facing(agent).json(["send", "go"])).task.status.state).toBe("TASK_STATE_AUTH_REQUIRED");
});

test("neither a timeout nor Ctrl-C loses the task", async () => {
  const cli = facing(
    await start(async function* () {
      yield progress("Thinking");
      await gate().opened;
    }),
  );
  const interrupted = cli.launch(["send", "go", "--debug"]);
  await interrupted.printed(/Thinking/);
  interrupted.child.kill("SIGINT");
  const { out, signal } = await interrupted.done;
  expect([signal, field(out, "State")]).toEqual(["SIGINT", "TASK_STATE_WORKING"]);

  const id = field(out, "Task ID");
  const late = await cli.run(["task", "get", id, "--wait", "--timeout", "1.5s", "-o", "json"]);
  expect(late.code).toBe(5);
  expect(JSON.parse(late.out).error).toMatchObject({ code: "A2ACLI_ERR_TIMEOUT", hint: expect.stringContaining(id) });
});

test("polls an agent that cannot stream, through a state that it does not know", async () => {
  const states = ["WORKING", "UNSPECIFIED", "FAILED"];
  const agent = await handMadeAgent({}, ({ method }) =>
    method === "SendMessage" ? { task: task("SUBMITTED") } : task(states.shift()),
  );
  const { out, err, code } = await facing(agent).run(
    "send go --stream -o json --poll-interval 5ms --transport grpc".split(" "),
  );
  expect(jsonLines(out).map(({ task }) => task.status.state.slice(11))).toEqual([
    "SUBMITTED",
    "WORKING",
    "UNSPECIFIED",
    "FAILED",
  ]);
  expect(code).toBe(0);
  expect(err).toMatch(/does not offer GRPC.*ended as failed/s);
});

test("an agent's text can neither drive the terminal nor pass for a field", async () => {
  const text = "a\x1b]0;title\x07\x9b2J\rb\n\nState: TASK_STATE_FAILED\u202e";
  const cli = facing(
    await start(async function* () {
      yield { text };
      yield { raw: "", filename: text };
      yield { data: { text } };
    }),
  );
  const [plain, json] = await Promise.all([cli.run(["send", "go", "--debug"]), cli.run(["send", "go", "-o", "json"])]);
  expect(plain.out + plain.err + json.out).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);
  expect(plain.out.match(/^State: .*/gm)).toEqual(["State: TASK_STATE_COMPLETED"]);
  expect(JSON.parse(json.out).task.artifacts[0].parts[0].text).toBe(text);
});

test("sends plainly to an agent that refuses the streams that its card promises", async () => {
  const agent = await handMadeAgent({ capabilities: { streaming: true } }, ({ method }) =>
    method === "SendMessage" ? REPLY : { error: { code: -32601, message: "No such method" } },
  );
  expect(await facing(agent).json(["send", "hi"])).toEqual(REPLY);
});
