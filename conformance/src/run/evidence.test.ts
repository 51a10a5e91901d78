import { exec } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, test } from "vitest";
import { findProgram } from "../../../scripts/test/programs.js";
import { check } from "../checks/check.js";
import { demand } from "../outcomes.js";
import { serveSubject } from "../self-test.js";
import { protoset } from "../wire/protoset.js";
import { runConformance } from "./run-conformance.js";

const { server, options } = await serveSubject();
const folder = await mkdtemp(join(tmpdir(), "a2a-evidence-"));
await writeFile(join(folder, "protoset"), protoset());
afterAll(() => Promise.all([server.close(), rm(folder, { recursive: true })]));

const TEXT = 'it\'s $HOME `id` $(id) "quoted" \\ zoë';

const failing = check("always.fails", "Sends a message, and fails", {
  rule: "send-answers",
  messages: 1,
  async run(t) {
    await t.ok("sendMessage", { message: t.message() });
    demand(false, "nothing", "something");
  },
});

test.for(["jsonrpc", "rest", "grpc"])(
  "a shell repeats the %s exchange from a failure's command",
  async (binding, { skip }) => {
    skip(binding === "grpc" && !findProgram("grpcurl"), "grpcurl is not installed");
    const report = await runConformance(server.url, {
      ...options,
      checks: [failing],
      bindings: [binding],
      prompt: TEXT,
    });
    const commands = report.results.flatMap(({ failure }) => failure?.evidence[0].reproduce ?? []);
    expect(commands).toHaveLength(2);
    for (const command of commands) {
      const env = {
        ...process.env,
        A2A_AUTHORIZATION: options.headers.authorization.slice("Bearer ".length),
        NO_PROXY: "*",
      };
      const { stdout } = await promisify(exec)(`a2a-es() { cat protoset; }; ${command}`, {
        shell: "bash",
        env,
        cwd: folder,
      });
      expect(stdout).toMatch(/completed/i);
      expect(stdout).toContain(JSON.stringify(TEXT));
    }
  },
);
