import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { gate, mock, start } from "../../node/test/harness.js";
import { facing, field, handMadeAgent, jsonLines } from "./run.js";

test("a task that is sent without waiting can be followed to its end", async () => {
  const finish = gate();
  const cli = facing(
    await start(async function* () {
      yield "early ";
      await finish.opened;
      yield "late";
    }),
  );
  const { id } = (await cli.json(["send", "go", "--async"])).task;
  const live = cli.launch(["task", "subscribe", id]);
  const polled = cli.json(["task", "get", id, "--wait", "--poll-interval", "50ms", "--history", "0"]);
  await live.printed(/early/);
  finish.open();
  expect((await live.done).out).toMatch(/late\n\nTask ID: .*\nContext ID: .*\nState: TASK_STATE_COMPLETED\n$/);
  expect((await polled).status.state).toBe("TASK_STATE_COMPLETED");
  expect((await polled).history).toBeUndefined();
  expect((await cli.json(["task", "subscribe", id])).artifacts).toEqual((await polled).artifacts);
});

test("lists by context and state, page by page, and cancels", async () => {
  const agent = await start();
  const remote = await agent.client();
  const { id, contextId } = (await remote.send("ask")).task;
  for (const text of ["a", "b"]) await remote.send(text, { contextId });
  const cli = facing(agent);
  const list = ["task", "list", "--context-id", contextId];
  const [page, all, paused, anonymous] = await Promise.all([
    cli.run([...list, "--page-size", "2"]),
    cli.run([...list, "--page-size", "1", "--all", "--stream", "-o", "json"]),
    cli.json([...list, "--status", "input-required"]),
    cli.run(["task", "list"]),
  ]);
  expect([page.out.match(/^Task ID/gm).length, field(page.out, "Total")]).toEqual([2, "3"]);
  expect(field(page.out, "Next page token")).toBeTruthy();
  expect(new Set(jsonLines(all.out).map((task) => task.id)).size).toBe(3);
  expect(paused.tasks.map((task) => task.id)).toEqual([id]);
  expect(anonymous.err).toContain("--context-id");
  expect((await cli.json(["task", "cancel", id])).status.state).toBe("TASK_STATE_CANCELED");
});

test("manages webhooks, where the card offers them", async () => {
  const hook = await mock((_, response) => response.end());
  const agent = await start(undefined, { push: { allow: ["127.0.0.1"] } });
  const { id } = (await (await agent.client()).send("ask")).task;
  const cli = facing(agent);
  const push = (...args) => ["task", "push-config", ...args];
  const created = await cli.run(
    push("create", id, "--url", hook.url, "--id", "w", "--auth-credentials", "hush-hush", "--debug"),
  );
  expect(field(created.out, "Config ID")).toBe("w");
  expect(created.out + created.err).not.toContain("hush-hush");
  const [one, all] = await Promise.all([cli.json(push("get", id, "w")), cli.json(push("list", id))]);
  expect([one.url, all.configs]).toEqual([hook.url, [one]]);
  await cli.run(push("delete", id, "w"));
  expect(await cli.json(push("list", id))).toEqual({ configs: [] });
  expect((await facing(await handMadeAgent({})).json(push("list", id))).error.code).toBe(
    "PushNotificationNotSupportedError",
  );
});

test("downloads stay in their folder, and replace nothing", async () => {
  const host = await mock((_, response) => response.end("fetched"));
  const names = [
    "../up.txt",
    "..\\up.txt",
    "/abs/mine.txt",
    "link.txt",
    ".env",
    "..",
    "-rf",
    "NUL",
    `${"長".repeat(300)}.pdf`,
  ];
  const agent = await start(async function* () {
    yield "two ";
    yield "chunks";
    yield { data: { a: 1 } };
    yield { url: host.url, filename: "far.txt" };
    yield names.map((filename) => ({ raw: "AQID", filename }));
  });
  const { id } = (await (await agent.client()).send("go")).task;
  const cli = facing(agent, { "out/mine.txt": "mine" });
  symlinkSync(cli.path("target"), cli.path("out/link.txt"));

  const { out, err } = await cli.run(["task", "download", id, "--dir", "out"]);
  expect(out.match(/(?<=^Saved: out.).*/gm)).toEqual([
    ...["artifact.txt", "artifact.json", "up.txt", "up-2.txt", "mine-2.txt", "link-2.txt", "_env", "_", "_rf", "_-2"],
    `${"長".repeat(50)}.pdf`,
  ]);
  const read = (name) => readFileSync(cli.path(name), "latin1");
  expect(["artifact.txt", "mine.txt", "up.txt"].map((name) => read(`out/${name}`))).toEqual([
    "two chunks",
    "mine",
    "\x01\x02\x03",
  ]);
  expect([readdirSync(cli.folder), existsSync(cli.path("target")), host.requests]).toEqual([["out"], false, []]);
  expect(err).toContain("--fetch-urls");

  await cli.run(["task", "download", id, "--fetch-urls", "--bearer", "secret"]);
  expect([read(`${id}/far.txt`), host.requests[0].headers.authorization]).toEqual(["fetched", undefined]);
});
