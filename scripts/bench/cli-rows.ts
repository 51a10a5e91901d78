// The command's start-up: the time that it adds to Node's own start, against the time that it may add.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { percentile } from "./measure.js";
import { type Result, type Row, withServers } from "./row.js";
import type { Server } from "./server.js";

export const BIN = fileURLToPath(new URL("../../packages/cli/bin/a2a-es.js", import.meta.url));
const ALLOWED_MS = 100;
const RUNS = 31;

async function runNode(args: string[]): Promise<{ milliseconds: number; stdout: string }> {
  const start = performance.now();
  const { stdout } = await promisify(execFile)(process.execPath, args);
  return { milliseconds: performance.now() - start, stdout };
}

/** Each run of the command follows one of an empty script, so that a busy machine slows both alike. */
async function addedTime(args: string[], expected: RegExp): Promise<Result> {
  const added: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    const bare = await runNode(["--eval", ""]);
    const command = await runNode([BIN, ...args]);
    assert.match(command.stdout, expected);
    added.push(command.milliseconds - bare.milliseconds);
  }
  const p50 = percentile(added, 0.5);
  return {
    unit: "µs",
    ours: { value: p50 * 1000, p50, p99: percentile(added, 0.99) },
    baseline: { value: ALLOWED_MS * 1000 },
  };
}

function send(...flags: string[]): Row["run"] {
  return () =>
    withServers([{ side: "ours" }], (servers) =>
      addedTime(["send", "-a", (servers[0] as Server).url, ...flags, "hello"], /TASK_STATE_COMPLETED/),
    );
}

function row(command: string, run: Row["run"]): Row {
  return { name: `command line, \`${command}\`: time added to Node's start, against ${ALLOWED_MS} ms`, target: 1, run };
}

export const cliRows: Row[] = [
  row("--help", () => addedTime(["--help"], /^Usage/)),
  row("send", send()),
  row("send --bearer", send("--bearer", "token")),
];
