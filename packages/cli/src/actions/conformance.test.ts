import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { apiKey, basic } from "@a2a-es/server";
import { expect, onTestFinished, test } from "vitest";
import { ignores } from "../../../../conformance/test/broken/kinds.js";
import { brokenServer } from "../../../../conformance/test/broken/proxy.js";
import { certificate } from "../../../../conformance/test/certificate.js";
import { start } from "../../../node/test/harness.js";
import { handMadeAgent, workspace } from "../../test/run.js";

const ACTION = fileURLToPath(new URL("../../../../.github/actions/conformance", import.meta.url));
const NARROW = ["--transport=JsonRpc", "--a2a-version=1.0", "--timeout=1m", "--only=get.history-zero"];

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

test("a bare host, a password, a key in the query and a certificate are given as to the other commands", async () => {
  const auth = [basic({ ada: "ada-password" }), apiKey({ bob: "bob-key" }, { in: "query" })];
  const [plain, encrypted] = [await start(undefined, { auth }), await start(undefined, { auth, tls: certificate() })];
  const { run } = workspace({ "ca.pem": certificate().cert }, { A2A_CONFORMANCE_OTHER_API_KEY: "bob-key" });
  const flags = ["--basic=ada:ada-password", "--transport=http+json", "--only=isolation.get-task", "--json"];
  for (const agent of [[new URL(plain.url).host], [encrypted.url, "--ca-cert=ca.pem"]]) {
    const { interfaces, counts } = JSON.parse((await run(["conformance", ...agent, ...flags])).out);
    expect([interfaces, counts.fail, counts["could-not-test"]]).toEqual([["rest/1.0", "rest/0.3"], 0, 0]);
  }
});

test("--json holds no control character of the agent's", async () => {
  const { url } = await handMadeAgent({ name: "a\u009b2J" });
  const { out } = await workspace().run(["conformance", url, "--only=card.schema", "--json"]);
  expect([out.includes("\u009b"), JSON.parse(out).subject]).toEqual([false, "a\u009b2J"]);
});

test.for([
  [["http://127.0.0.1:0"], "Found no agent card"],
  [["ftp://127.0.0.1:0"], "Expected an http or https URL"],
  [["--bearer", "é"], "A bearer token must be"],
  [["--timeout", "soon"], "Expected a duration"],
  [["--tier", "all"], "Expected passive, prompted, scripted"],
  [["--svc-param", "secret"], "NAME:VALUE"],
  [["--baseline", "missing.txt"], "Cannot read missing.txt"],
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
  const action = (own) =>
    once(spawn("bash", [`${ACTION}/run.sh`], { cwd: folder, env: { ...env, ...own }, stdio: "ignore" }), "close");
  const [code] = await action({});
  expect([code, readFileSync(path("output"), "utf8")]).toEqual([1, "verdict=fail\n"]);
  expect(readFileSync(path("summary"), "utf8")).toContain("    FAIL: 1 MUST");
  expect(readFileSync(path("my reports/report.json"), "utf8")).toContain("two words");

  expect(await action({ BASELINE: "missing.txt" })).toEqual([2, null]);
  expect(readFileSync(path("summary"), "utf8")).toContain("Cannot read missing.txt");
});
