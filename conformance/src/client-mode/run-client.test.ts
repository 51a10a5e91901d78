import { connect, textOf } from "@a2a-es/client";
import { describe, expect, test } from "vitest";
import { naiveClient } from "../../test/naive-client.js";
import { withStatus } from "../../test/run.js";
import { CLIENT_CHECKS } from "./checks.js";
import { runClientConformance } from "./run-client.js";

test("our client passes every check on every binding", async () => {
  const report = await runClientConformance(async (url, signal) => {
    const remote = await connect(url, { signal });
    const result = await remote.stream("Hello", { signal }).result();
    if (result.task && result.task.status.state !== "TASK_STATE_COMPLETED") throw new Error(result.task.status.state);
    return textOf(result);
  });
  expect(report.results.filter(({ status }) => status !== "pass")).toEqual([]);
  expect(report).toMatchObject({ exitCode: 0, coverage: { untested: 0 } });
});

test("a client of one binding passes there, and the others do not apply", async () => {
  const report = await runClientConformance(naiveClient());
  expect(report.exitCode).toBe(0);
  expect(withStatus(report, "pass")).toEqual(report.results.filter((result) => result.interface === "jsonrpc/1.0"));
});

test("a run for 0.3 alone is refused, rather than made in 1.0", async () => {
  await expect(runClientConformance(naiveClient(), { versions: ["0.3"] })).rejects.toThrow("only in version 1.0");
});

const params = (fields) => ({ request: (body) => Object.assign(body.params, fields) });
const message = (fields) => ({ request: (body) => Object.assign(body.params.message, fields) });
const header = (name, value) => ({ request: (_, headers) => Object.assign(headers, { [name]: value }) });
const splitsOnBlankLines = {
  parse: (text) =>
    text
      .trim()
      .split("\n\n")
      .map((event) => event.slice("data: ".length)),
};

const FLAWS = {
  "answers.task": { print: (documents) => JSON.stringify(documents.at(-1)) },
  "answers.reply": { succeeded: /COMPLETED/ },
  "answers.failed": { succeeded: /result/ },
  "answers.error": { succeeded: /jsonrpc/ },
  "answers.unknown-fields": {
    card: (card) => card.fromALaterVersion && Object.assign(card, { supportedInterfaces: [] }),
  },
  "requests.version": header("a2a-version", "1.0.0"),
  "requests.schema": message({ role: "user" }),
  "requests.envelope": { request: (body) => delete body.id },
  "requests.media-type": header("content-type", "text/plain"),
  "requests.no-context": message({ contextId: "mine" }),
  "requests.no-tenant": params({ tenant: "default" }),
  "requests.tenant": params({ tenant: undefined }),
  "requests.no-streaming": { card: (card) => Object.assign(card.capabilities, { streaming: true }) },
  "choice.first": { choose: (all) => all.toReversed() },
  "choice.unknown-binding": { choose: (all) => all },
  "choice.unknown-version": { choose: (all) => all },
  "choice.fallback": { choose: (all) => all.slice(0, 1) },
  "streams.crlf": splitsOnBlankLines,
  "streams.cr": splitsOnBlankLines,
  "streams.no-space": splitsOnBlankLines,
  "streams.multi-line": splitsOnBlankLines,
  "streams.comments": splitsOnBlankLines,
  "streams.bom": { keepsBom: true, parse: (text) => text.match(/(?<=^data: ).*/gm) ?? [] },
  "streams.split": { decodesEachChunk: true },
  "streams.large": { parse: (text) => splitsOnBlankLines.parse(text).map((event) => event.slice(0, 65_536)) },
  "streams.cut": { succeeded: /result/ },
};

describe("a client with one flaw fails", () => {
  // A busy machine can join the pieces of a split stream again before the client reads them.
  test.for(CLIENT_CHECKS)("$id", { retry: 3 }, async ({ id }) => {
    const { results } = await runClientConformance(naiveClient(FLAWS[id]), { only: [id], bindings: ["jsonrpc"] });
    expect(results.map(({ status }) => status)).toEqual(["fail"]);
  });
});

describe("a command", () => {
  const options = { only: ["answers.task"], bindings: ["rest"] };

  test("is given the URL, and judged by its output and exit status", async () => {
    const send = `card = await (await fetch(process.argv[1] + "/.well-known/agent-card.json")).json();
      console.log(await (await fetch(card.supportedInterfaces[0].url + "/message:send", { method: "POST" })).text())`;
    const command = `node --input-type=module -e 'const ${send}'`;
    expect((await runClientConformance(command, options)).exitCode).toBe(0);
    expect((await runClientConformance(`${command} {url} && exit 3`, options)).results[0].failure.actual).toContain(
      "exit status 3",
    );
  });

  test("that never calls is no pass", async () => {
    expect(await runClientConformance("echo Usage", options)).toMatchObject({
      exitCode: 2,
      obstacles: [expect.stringContaining("Usage")],
    });
  });

  test("that hangs is ended, and fails", async () => {
    const { results } = await runClientConformance("sleep 60 # {url}", { ...options, timeoutMs: 200 });
    expect(results[0].failure.actual).toBe("no end within 200 ms");
  });
});
