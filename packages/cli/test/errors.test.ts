import { expect, test } from "vitest";
import { json } from "../../client/test/mock-agent.js";
import { mock, start, TRANSPORTS } from "../../node/test/harness.js";
import { facing, handMadeAgent, workspace } from "./run.js";

async function failure(cli, ...args) {
  const { out, code } = await cli.run([...args, "-o", "json"]);
  return { exit: code, ...JSON.parse(out).error };
}

test.for([
  ["send", /nothing to send/],
  ["send --media-type a/b --text x", /must follow/],
  ["send x --timeout soon", /such as 500ms/],
  ["send x --task-id=", /cannot be empty/],
  ["send --file missing", /Cannot read missing/],
  ["send --data broken.json", /broken.json is not valid JSON/],
  ["send --data wide.json", /wide.json is not UTF-8/],
  ["send --data id.json", /9007199254740993, which A2A would round/],
  ["send x", /No agent is named/],
  ["task list --status done", /TASK_STATE_COMPLETED/],
])("%s is a usage error", async ([line, message]) => {
  const cli = workspace({
    "broken.json": "{",
    "wide.json": Buffer.from("\uFEFF{}", "utf16le"),
    "id.json": '{"text":"\\"9007199254740995\\\\","exact":9007199254740992,"id":9007199254740993}',
  });
  expect(await failure(cli, ...line.split(" "))).toMatchObject({
    exit: 2,
    code: "A2ACLI_ERR_USAGE",
    message: expect.stringMatching(message),
  });
});

test("a protocol error is the same on every transport", async () => {
  const cli = facing(await start());
  const all = await Promise.all(
    TRANSPORTS.map((name) => failure(cli, "send", "x", "--task-id", "no", "--transport", name)),
  );
  expect(all[0]).toMatchObject({
    exit: 1,
    code: "TaskNotFoundError",
    a2aCode: -32001,
    hint: expect.stringContaining("--debug"),
  });
  expect(all).toEqual([all[0], all[0], all[0]]);
});

test("tells apart an agent that is down, one without a card, and one with a broken card", async () => {
  const empty = await mock((_, response) => json(response, {}, 404));
  const broken = await handMadeAgent({ capabilities: { streaming: "yes" } });
  const down = await mock(() => {});
  down.close();
  const refs = [down.url, empty.url, "./missing.json", broken.url];
  const all = await Promise.all(refs.map((ref) => failure(workspace(), "-a", ref, "card", "get")));
  expect(all.map(({ exit, code }) => `${exit} ${code}`)).toEqual([
    "3 A2ACLI_ERR_UNREACHABLE",
    "3 A2ACLI_ERR_CARD_NOT_FOUND",
    "3 A2ACLI_ERR_CARD_NOT_FOUND",
    "1 A2ACLI_ERR_CARD_INVALID",
  ]);
  expect(all[3].message).toContain("capabilities.streaming");
});

test("help and the version exit 0, and a mistyped command 2", async () => {
  const cli = workspace();
  const [help, version, typo] = await Promise.all([cli.run(["help", "send"]), cli.run(["-v"]), cli.run(["sned"])]);
  expect(help).toMatchObject({ code: 0, out: expect.stringContaining("--media-type") });
  expect(version).toMatchObject({ code: 0, out: expect.stringMatching(/^\d+\.\d+\.\d+/) });
  expect(typo).toMatchObject({ code: 2, out: "", err: expect.stringContaining("Did you mean send?") });
});
