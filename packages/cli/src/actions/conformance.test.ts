import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { ignores } from "../../../../conformance/test/broken/kinds.js";
import { brokenServer } from "../../../../conformance/test/broken/proxy.js";
import { workspace } from "../../test/run.js";

const ACTION = fileURLToPath(new URL("../../../../.github/actions/conformance", import.meta.url));
const NARROW = ["--transport=jsonrpc", "--protocol=1.0", "--only=get.history-zero"];

async function faultyAgent() {
  const { url, options, close } = await brokenServer(ignores("GetTask", "historyLength"));
  onTestFinished(close);
  return { url, token: options.headers.authorization.slice("Bearer ".length) };
}

test("with no URL it tests the reference agent, and --json leaves only the report on standard output", async () => {
  const { code, out, err } = await workspace().run(["conformance", "--only", "across.get", "--json"]);
  expect([code, JSON.parse(out).interfaces.length]).toEqual([0, 6]);
  expect(err).toMatch(/Messages to send, at most: 6 for the agent to answer.*PASS/s);
});

test("a failed MUST exits 1 and is in every report, and the baseline that it writes makes the next run pass", async () => {
  const { url, token } = await faultyAgent();
  const { run, path } = workspace();
  const base = ["conformance", url, "--bearer", token, ...NARROW];
  const files = { json: "out/r.json", junit: "out/r.xml", html: "out/r.html", "write-baseline": "known.txt" };
  const first = await run([...base, ...Object.entries(files).map(([flag, file]) => `--${flag}=${file}`)]);
  expect(first.code).toBe(1);
  for (const text of [first.out, ...Object.values(files).map((file) => readFileSync(path(file), "utf8"))]) {
    expect(text).toContain("get.history-zero");
    expect(text).not.toContain(token);
  }
  expect((await run([...base, "--baseline", "known.txt"])).code).toBe(0);
});

test.for([
  [["http://127.0.0.1:0"], "Found no agent card"],
  [["localhost:3000"], "Expected an http or https URL"],
  [["--tier", "all"], "Expected passive, prompted, scripted"],
  [["--header", "secret"], '"Name: value"'],
  [["--baseline", "missing.txt"], "--baseline: ENOENT"],
  [["--acts", "."], "There is no test"],
])("%j exits 2, with the cause", async ([args, cause]) => {
  const { code, out, err } = await workspace().run(["conformance", ...args]);
  expect([code, out + err]).toEqual([2, expect.stringContaining(cause)]);
});

test("the GitHub Action's script gives the verdict, the summary and the exit status", async () => {
  const { url, token } = await faultyAgent();
  const { folder, path } = workspace();
  const env = {
    PATH: process.env.PATH,
    GITHUB_ACTION_PATH: ACTION,
    GITHUB_OUTPUT: path("output"),
    GITHUB_STEP_SUMMARY: path("summary"),
    AGENT_URL: url,
    A2A_CONFORMANCE_BEARER: token,
    A2A_CONFORMANCE_OTHER_BEARER: "",
    MORE_ARGS: `${NARROW.join("\n")}\n--prompt=two words\n`,
    REPORT_FOLDER: "my reports",
  };
  const [code] = await once(spawn("bash", [`${ACTION}/run.sh`], { cwd: folder, env, stdio: "ignore" }), "close");
  expect([code, readFileSync(path("output"), "utf8")]).toEqual([1, "verdict=fail\n"]);
  expect(readFileSync(path("summary"), "utf8")).toContain("    FAIL: 1 MUST");
  expect(readFileSync(path("my reports/report.json"), "utf8")).toContain("two words");
});
