import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { get, request } from "node:http";
import { pathToFileURL } from "node:url";
import { agent, artifact, bearer, inputRequired, progress } from "@a2a-es/server";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { cardAt, json } from "../../client/test/mock-agent.js";
import { startGateway } from "../../gateway/test/harness.js";
import { gate, MATRIX, mock, start } from "../../node/test/harness.js";
import { CARD, eventually, handMadeAgent, jsonLines, lacks, REPLY, workspace } from "./run.js";

const inspect = (...args) =>
  workspace()
    .launch(["inspect", ...args])
    .printed(/Inspector: (\S+)\n/);

function api(address, name, body, headers = {}) {
  const { origin, hash } = new URL(address);
  const authorization = `Bearer ${hash.replace("#token=", "")}`;
  return new Promise((resolve) => {
    request(`${origin}/api/${name}`, { method: "POST", headers: { authorization, ...headers } }, async (response) =>
      resolve({ status: response.statusCode, text: Buffer.concat(await response.toArray()).toString() }),
    ).end(JSON.stringify(body));
  });
}

test("the server answers only its own page", async () => {
  const address = await inspect();
  const status = async (headers) => (await api(address, "start", {}, headers)).status;
  expect(await status({})).toBe(200);
  expect(await status({ authorization: "Bearer guess" })).toBe(401);
  expect(await status({ origin: "https://site.example" })).toBe(403);
  expect(await status({ host: `site.example:${new URL(address).port}` })).toBe(403);
  for (const path of ["/app/../package.json", "/app/main.js", "/core/../../package.json"])
    expect(
      await new Promise((resolve) => get(address, { path }, (response) => resolve(response.resume().statusCode))),
    ).toBe(404);
});

test("the page cannot name a file, see the command line's credentials, or send them to another agent", async () => {
  const [first, other] = [await handMadeAgent({}, () => REPLY), await handMadeAgent({}, () => REPLY)];
  const address = await inspect(first.url, "--bearer", "hush-hush");
  const input = { parts: [{ text: "hi" }] };
  const answers = [await api(address, "start", {})];
  for (const { url } of [first, other])
    answers.push(await api(address, "send", { connection: { agentCard: url }, input }));
  expect([first, other].map(({ requests }) => requests[1].headers.authorization)).toEqual([
    "Bearer hush-hush",
    undefined,
  ]);
  expect(JSON.stringify(answers)).not.toContain("hush");

  const path = workspace({ "card.json": JSON.stringify(CARD) }).path("card.json");
  for (const agentCard of [path, pathToFileURL(path).href]) {
    const { text } = await api(address, "card", { connection: { agentCard }, input: {} });
    expect(jsonLines(text)).toMatchObject([
      { error: { message: expect.stringContaining("only on the command line") } },
    ]);
  }
});

describe.skipIf(lacks("chromium"))("in Chromium", () => {
  let browser: import("playwright-core").Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: spawnSync("which", ["chromium"]).stdout.toString().trim() });
  });
  afterAll(() => browser?.close());

  async function open(...args) {
    const page = await browser.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    await page.goto(await inspect(...args));
    const shows = (selector, pattern) =>
      eventually(async () =>
        expect((await page.locator(selector).last().innerText()).replaceAll(/\s+/g, " ")).toMatch(pattern),
      );
    const tab = (name) => page.getByRole("tab", { name }).click();
    async function say(text) {
      await page.locator("#send:enabled").waitFor();
      await page.getByLabel("Message", { exact: true }).fill(text);
      await page.keyboard.press("Enter");
    }
    return { page, shows, tab, say };
  }

  test("takes credentials, and chats over every transport and version without a violation", async () => {
    const { url } = await start(undefined, { auth: [bearer({ ada: "ada-token" })] });
    const { page, shows, tab, say } = await open(url);
    await shows("#card", /reference agent.*valid card unsigned.*HTTP Bearer/i);
    await tab("Chat");
    await say("whoami");
    await shows(".turn", /Enter them under Credentials/);
    await page.getByRole("button", { name: "Credentials" }).click();
    await page.getByLabel("Bearer token").fill("ada-token");
    await page.keyboard.press("Enter");
    for (const { transport, version } of MATRIX) {
      await page.getByLabel("Transport").selectOption(transport);
      await page.getByLabel("Version").selectOption(version);
      await say("whoami");
      await shows(".turn", new RegExp(`"principal": "ada".*completed ${transport.replace("+", "\\+")} ${version}`));
    }
    await page.locator(".exchange summary").first().click();
    await shows(".exchange[open]", /authorization: \[redacted\].*TASK_STATE_COMPLETED/);
    expect(await page.locator(".violated").allInnerTexts()).toEqual([]);
    await tab("Tasks");
    await eventually(async () => expect(await page.locator(".task").count()).toBe(MATRIX.length));
    await tab("Card");
    await page.getByRole("button", { name: "Extended card" }).click();
    await shows("#card", /Who am I/);

    const other = await handMadeAgent({}, () => REPLY);
    await page.getByLabel("Agent URL").fill(other.url);
    await page.keyboard.press("Enter");
    await shows("#card", /Mock/);
    expect(await page.getByLabel("Bearer token").inputValue()).toBe("");
  });

  test("by keyboard: a question, live chunks, a cancel, and the task's timeline", async () => {
    const more = gate();
    const { url } = await start(async function* ({ task }) {
      if (!task) return inputRequired("Which colour?");
      yield progress("Mixing");
      yield "one ";
      await more.opened;
      yield "two";
      await gate().opened;
    });
    const { page, shows } = await open(url);
    await shows("#card", /valid card/);
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await page.getByRole("tab", { name: "Card" }).focus();
    await press("ArrowRight", "Tab", "a", "Enter");
    await shows(".turn", /Which colour\? input required/);
    await press("b", "Enter");
    await shows(".turn", /^one working Mixing/);
    more.open();
    await shows(".turn", /^one two working/);
    await press("Escape");
    await shows(".turn", /^one two canceled/);
    await press("Shift+Tab", "ArrowRight", "Tab", "Tab");
    await page.locator(".task").press("Enter");
    await shows(".timeline", /input required Which colour\?.*working Mixing.*artifact 2 chunks \S+ s canceled \S+ s$/);
  });

  test("follows another's task, which can be read and canceled while its chunks come", async () => {
    const server = await start();
    const { task } = await (await server.client()).send("chunks 10000 30", { returnImmediately: true });
    const { page, shows, tab } = await open(server.url);
    await tab("Tasks");
    await page.getByLabel("Context id").fill(task.contextId);
    await page.keyboard.press("Enter");
    await page.locator(".task").click();
    await page.getByRole("button", { name: "Follow" }).click();
    await shows(".timeline", /\d+ chunks/);
    await page.locator(".timeline summary").first().click({ delay: 100 });
    await page.getByRole("button", { name: "Cancel task" }).click({ delay: 100 });
    await shows(".timeline", /"contextId".*chunks.*canceled/);
  });

  test("sends, shows and saves an image", async () => {
    const { page, shows, tab, say } = await open((await start()).url);
    const buffer = readFileSync(new URL("../static/inspector/icon.svg", import.meta.url));
    await tab("Chat");
    await page.locator("#files").setInputFiles({ name: "icon.svg", mimeType: "image/svg+xml", buffer });
    await say("look");
    await shows(".turn", /look icon.svg \(image\/svg\+xml, \d+ bytes\).*completed/);
    await eventually(async () =>
      expect(await page.locator(".agent img").evaluate((image) => image.naturalWidth)).toBeGreaterThan(0),
    );
    const [download] = await Promise.all([page.waitForEvent("download"), page.locator(".agent button").click()]);
    expect(readFileSync(await download.path())).toEqual(buffer);
  });

  test("whatever an agent sends stays text", async () => {
    const markup = "<img src=x onerror=alert(1)><b id=injected>";
    const script = "javascript:alert(1)";
    const profile = {
      name: markup,
      description: markup,
      documentationUrl: script,
      skills: [{ id: markup, examples: [markup] }],
    };
    const parts = [markup, { data: { [markup]: markup } }, { url: script, filename: markup, mediaType: "image/png" }];
    const { url } = await start(
      agent(profile, async function* () {
        yield artifact(parts, { name: markup });
      }),
    );
    const { page, shows, tab, say } = await open(url);
    await shows("#card", markup);
    await tab("Chat");
    await say("go");
    await shows(".turn", /<b id=injected>.*completed/);
    await page.locator(".exchange summary").first().click();
    await shows(".exchange[open]", markup);
    expect(await page.locator("#injected, main img, aside img, a").count()).toBe(0);
  });

  test("marks the problems of a card, an answer that bends the schema, and one that breaks it", async () => {
    const answers = [
      { message: { message_id: "m", role: 2, parts: [{ text: "ok" }] } },
      { message: { ...REPLY.message, role: "agent" } },
    ];
    const { page, shows, tab, say } = await open((await handMadeAgent({}, () => answers.shift())).url);
    await shows("#card", /MUST Expected a card that the schema allows/);
    await tab("Chat");
    await say("one");
    await shows(".turn", /^ok direct reply/);
    await say("two");
    await shows(".turn", /InvalidAgentResponseError/);
    await eventually(async () => expect(await page.locator(".violated").count()).toBe(2));
    await page.locator(".violated summary").first().click();
    await shows(".violation", /message\.role.*agent/);
  });

  test("lists a gateway's agents, and goes on to one with the same credentials", async () => {
    const { url } = await start();
    const gateway = await startGateway({ agents: { first: url, second: { url, readers: ["ada"] } } });
    for (const flags of [[], ["--bearer", "ada-token"]]) {
      const { page, shows, tab, say } = await open(gateway.url, ...flags);
      if (flags.length === 0) {
        await shows("#card-content", /Enter them under Credentials/);
        await page.getByRole("button", { name: "Credentials" }).click();
        await page.getByLabel("Bearer token").fill("ada-token");
        await page.keyboard.press("Enter");
      }
      await shows(".skills", /first .* second/);
      await page.getByLabel("Search the agents").fill("sec");
      await shows(".skills", /^second/);
      await page.getByRole("button", { name: "Connect to second" }).click();
      await shows("#card-content", /valid card/);
      await tab("Chat");
      await say("through the gateway");
      await shows(".turn.agent", /through the gateway/);
    }
  });

  test("shows the suite's failures", async () => {
    const server = await mock((_, response) => json(response, cardAt(server.url)));
    const { page, shows, tab } = await open(server.url);
    await tab("Conformance");
    await page.getByRole("button", { name: "Run the suite" }).click();
    await shows("#failures", /MUST The card has every required field/);
    await shows(".cell.bad", /\d+\/\d+/);
    await shows("#run-summary", /Does not conform|Could not run/);
  });

  test("runs the suite with the credentials given, and fills the matrix", async () => {
    const { url } = await start(undefined, { auth: [bearer({ ada: "ada-token" })] });
    const { page, shows, tab } = await open(url, "--bearer", "ada-token", "--transport", "grpc");
    await tab("Conformance");
    await page.getByLabel("Start no tasks").check();
    await page.getByRole("button", { name: "Run the suite" }).click();
    await shows("#run-summary", /Conforms [1-9]\d+ passed, 0 failed/);
    await shows(".matrix thead", /^\s*card grpc\/1.0 grpc\/0.3\s*$/);
    await page.getByRole("button", { name: /^card on card/ }).click();
    await shows("#findings", /pass The card is at the well-known path/);
  });
});
