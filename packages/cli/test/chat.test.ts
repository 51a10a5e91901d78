import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { agent, inputRequired, progress } from "@a2a-es/server";
import { describe, expect, onTestFinished, test } from "vitest";
import { gate, start } from "../../node/test/harness.js";
import { BIN, eventually, facing, jsonLines, lacks, workspace } from "./run.js";

test("without a terminal, each line is a turn, and the task and context carry over", async () => {
  const { out, code } = await facing(await start()).run(["chat", "-o", "json"], {
    input: "\uFEFFask\r\nblue\r\n\r\nmore",
  });
  const chunks = jsonLines(out).flatMap((event) => event.artifactUpdate ?? []);
  const { id, contextId } = jsonLines(out)[0].task;
  expect(chunks.map((each) => [each.artifact.parts[0].text, each.taskId === id, each.contextId])).toEqual([
    ["blue", true, contextId],
    ["more", false, contextId],
  ]);
  expect(code).toBe(0);
});

/** `chat` in a terminal of its own. */
function terminal(cli, ...args) {
  const env = { PATH: process.env.PATH, HOME: cli.path("home"), LANG: "C.UTF-8" };
  const tmux = (...words) => execFileSync("tmux", ["-u", "-S", cli.path("tmux"), ...words], { env, encoding: "utf8" });
  const script = '"$@"; echo "exit $?"; read _';
  tmux(
    "new",
    "-d",
    "-x",
    "120",
    "-y",
    "60",
    "-c",
    cli.folder,
    "sh",
    "-c",
    script,
    "sh",
    process.execPath,
    BIN,
    "chat",
    ...args,
  );
  onTestFinished(() => void tmux("kill-server"));
  const shows = (pattern) =>
    eventually(() => expect(tmux("capture-pane", "-p", "-J").replace(/ +$/gm, "").trimEnd()).toMatch(pattern));
  const press = (...keys) => tmux("send-keys", ...keys);
  async function enter(prompt, text) {
    await shows(new RegExp(`${prompt}$`));
    press("-l", text);
    await shows(new RegExp(`${text}$`));
    press("Enter");
  }
  return { shows, press, enter };
}

describe.skipIf(lacks("tmux"))("at a terminal", () => {
  test("shows progress and chunks as they come, asks, and cancels on Ctrl-C", async () => {
    const [thought, canceled] = [gate(), gate()];
    const server = await start(async function* ({ text, task, signal }) {
      if (!task) return inputRequired("Which colour?");
      signal.addEventListener("abort", canceled.open);
      yield progress("Mixing paint");
      await thought.opened;
      yield `It is ${text}\x1b[2J`;
      await gate().opened;
    });
    const { shows, press, enter } = terminal(workspace(), server.url);
    await enter("you ›", "paint");
    await enter("Which colour\\?\n\nanswer ›", "blue");
    await shows(/Mixing paint · \d+s · Ctrl-C cancels$/);
    thought.open();
    await shows(/answer › blue\nIt is blue\\u001b\[2J$/);
    press("C-c");
    await canceled.opened;
    await enter("\\[canceled\\]\n\nyou ›", "again");
    await shows(/answer ›$/);
    press("C-c");
    await shows(/answer ›\n\[canceled\]\nyou ›$/);
    press("C-c");
    await shows(/To go on later: a2a-es chat -a \S+ --context-id \S+\nexit 0$/);
  });

  test("offers a menu of agents, and attaches and saves files", async () => {
    const greeter = await start(agent({ name: "Greeter", description: "Greets" }, () => "Hello"));
    const cli = workspace({ "note.txt": "a note" });
    const { shows, press, enter } = terminal(cli, (await start()).url, greeter.url);
    await enter("Which agent\\? \\[1-2\\]", "1");
    await enter("you ›", "/file note.txt");
    await enter("Attached .*\n\nyou ›", "look");
    await enter("\\[file\\] note.txt \\(text/plain, 6 bytes\\)\n\nyou ›", "/save out");
    await enter("Saved out/note.txt\n\nyou ›", "/agents");
    expect(readFileSync(cli.path("out/note.txt"), "utf8")).toBe("a note");
    await enter("Which agent\\? \\[1-2\\]", "gre");
    await enter("you ›", "hi");
    await shows(/Hello\n\nyou ›$/);
    press("C-d");
    await shows(/exit 0$/);
  });
});
