// Runs the built command as a user would, in a folder and a home of its own.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished, vi } from "vitest";
import { cardAt, json } from "../../client/test/mock-agent.js";
import { mock } from "../../node/test/harness.js";

export const BIN = fileURLToPath(new URL("../bin/a2a-es.js", import.meta.url));

export const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 25 });

/** Whether to skip the tests that need this program. Where skips are forbidden, they run and fail. */
export const lacks = (program) => !process.env.A2A_ES_NO_SKIP && spawnSync("which", [program]).status !== 0;

export function workspace(files = {}, variables = {}) {
  const folder = mkdtempSync(join(tmpdir(), "a2a-es-cli-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const path = (name) => join(folder, name);
  const write = (name, content) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);

  function launch(args, { env = {}, input = "", cwd = "." } = {}) {
    const child = spawn(process.execPath, [BIN, ...args], {
      cwd: path(cwd),
      env: { PATH: process.env.PATH, HOME: path("home"), ...variables, ...env },
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    const output = { out: "", err: "" };
    child.stdout.setEncoding("utf8").on("data", (text) => (output.out += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (output.err += text));
    child.stdin.on("error", () => {}).end(input);
    const done = once(child, "close").then(([code, signal]) => ({ ...output, code, signal }));
    /** Waits for a pattern in either stream, and gives its first group. */
    const printed = (pattern) =>
      eventually(() => {
        const match = pattern.exec(output.out + output.err);
        if (!match) throw new Error(`No ${pattern} in: ${output.out}${output.err}`);
        return match[1];
      });
    return { child, done, printed };
  }

  const run = (args, options?) => launch(args, options).done;
  const runJson = async (args, options?) => JSON.parse((await run([...args, "-o", "json"], options)).out);
  return { folder, path, write, launch, run, json: runJson };
}

/** A workspace whose commands all go to this agent. */
export const facing = ({ url }, files = {}) => workspace(files, { A2ACLI_AGENT_CARD: url });

export const field = (text, label) => new RegExp(`^${label}: (.*)$`, "m").exec(text)?.[1];

export const jsonLines = (text) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

/** A JSON-RPC agent that does not stream, with whatever card and answers a test gives it. */
export async function handMadeAgent(card, answer = (_call, _request) => ({})) {
  const server = await mock((request, response) => {
    if (request.method === "GET") return json(response, { ...cardAt(server.url), capabilities: {}, ...card });
    const call = JSON.parse(request.text);
    const result = answer(call, request);
    json(response, { jsonrpc: "2.0", id: call.id, ...(result.error ? result : { result }) }, result.error?.http ?? 200);
  });
  return server;
}

export const REPLY = { message: { messageId: "m", role: "ROLE_AGENT", parts: [{ text: "ok" }] } };

export const CARD = {
  name: "翻訳 مترجم",
  description: "Translates",
  version: "1.0.0",
  supportedInterfaces: [{ url: "https://agent.example/a2a", protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
  capabilities: { streaming: true },
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
  skills: [{ id: "translate", name: "Translate", description: "Between languages", tags: ["text"] }],
};

/** JSON as Notepad saves it. */
export const savedOnWindows = (value) => `\uFEFF${JSON.stringify(value, undefined, 2).replaceAll("\n", "\r\n")}\r\n`;
