import { chromium } from "playwright-core";
import { expect, test } from "vitest";
import { findProgram } from "../../../scripts/test/programs.js";
import { error } from "../../test/broken/kinds.js";
import { serveScriptedSdkV03 } from "../../test/official-sdk-v03.js";
import { JSON_RPC_V1, runAgainst } from "../../test/run.js";
import { runConformance } from "../run/run-conformance.js";
import { htmlReport } from "./html.js";
import { junitReport } from "./junit.js";
import { progressTo } from "./progress.js";
import { terminalReport } from "./terminal.js";

const HOSTILE = '</pre></title><img src=x onerror="document.title=1">]]>\u001b[2J\u202e\u0000\n::error::forged';
const CHROMIUM = findProgram("chromium", "chromium-browser", "google-chrome");

let announced = "";
const report = await runAgainst(
  {
    card(json, reply) {
      json.name = HOSTILE;
      delete reply.headers["cache-control"];
    },
    ...error("CancelTask", (each) => Object.assign(each, { code: -32603, message: HOSTILE })),
  },
  {
    ...JSON_RPC_V1,
    only: ["not-found", "card.max-age", "tls"],
    ...progressTo({ isTTY: false, write: (text) => (announced += text) }),
  },
);

test("the terminal shows the rule, both values, the exchange, a command and the matrix", () => {
  const text = terminalReport(report);
  expect(text).toContain("✗ not-found.cancel-task on jsonrpc/1.0");
  expect(text).toMatch(
    /Rule: +MUST \(1\.0 §3\.3\.2\).*\n +Expected: TASK_NOT_FOUND \(-32001\)\n +Actual: +error -32603/,
  );
  expect(text).toMatch(/> POST http.*\$ curl /s);
  expect(text).toMatch(/^not-found +8\/9 ✗$/m);
  expect(text).toContain("FAIL: 1 MUST and 1 SHOULD failures");
});

test("a server's text cannot steer the terminal or start a line", () => {
  const text = announced + terminalReport(report);
  expect(text).toContain("forged");
  expect(text).not.toMatch(/^\s*::/m);
  for (const char of ["\u001b", "\u202e", "\u0000"]) expect(text).not.toContain(char);
});

test("the page lists as not covered only the rules of the agent's versions", async () => {
  const { url, close } = await serveScriptedSdkV03();
  const old = await runConformance(url, { only: ["card"] }).finally(close);
  const [, list] = htmlReport(old).split("Not covered");
  expect(list.match(/<tr>/g)).toHaveLength(old.coverage.unobservable);
  expect(old.coverage.unobservable).toBeLessThan(report.coverage.unobservable);
});

test.skipIf(!CHROMIUM)("in a browser, the page and the XML keep a server's text as text", async () => {
  const browser = await chromium.launch({ executablePath: CHROMIUM });
  try {
    const page = await browser.newPage();
    await page.setContent(htmlReport(report));
    expect(await page.locator("img").count()).toBe(0);
    expect(await page.locator("h1").textContent()).toContain("<img src=x");
    expect(await page.locator(".matrix td.fail").count()).toBe(1);
    await page.check("#attention");
    expect(await page.locator(".matrix th[scope=row]:visible code").allTextContents()).toEqual([
      "card.max-age",
      "not-found.cancel-task",
    ]);

    const counts = await page.evaluate((xml) => {
      const document = new DOMParser().parseFromString(xml, "text/xml");
      return ["parsererror", "testcase", "failure"].map((name) => document.getElementsByTagName(name).length);
    }, junitReport(report));
    expect(counts).toEqual([0, report.results.length, 1]);
  } finally {
    await browser.close();
  }
});
