// The built client in Chromium, on a page of another origin than the agent's.
import { once } from "node:events";
import http from "node:http";
import { bearer } from "@a2a-es/server";
import { chromium } from "playwright-core";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { gate, MATRIX, start } from "../../packages/node/test/harness.js";
import { browserBundle, ON_DEMAND } from "../bench/browser-bundle.js";
import { findProgram } from "../test/programs.js";

const executablePath = findProgram("chromium", "chromium-browser", "google-chrome");

describe.skipIf(!executablePath)("in Chromium", async () => {
  if (!executablePath) return test("needs chromium");

  const source = 'import * as a2a from "@a2a-es/client"; globalThis.a2a = a2a;';
  const { files } = await browserBundle(source);
  const site = http.createServer(({ url }, response) => {
    response.setHeader("content-type", files.has(url) ? "text/javascript" : "text/html");
    response.end(files.get(url) ?? '<!doctype html><script type="module" src="/main.js"></script>');
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${site.address().port}`;
  const cors = { origins: [origin] };
  const browser = await chromium.launch({ executablePath });
  afterAll(async () => {
    await browser.close();
    site.close();
  });

  async function open() {
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    await page.goto(origin);
    return page;
  }

  const ways = MATRIX.filter(({ transport }) => transport !== "GRPC");

  test.each(ways)("$transport $version: files, credentials and errors cross origins", async (way) => {
    const { url } = await start(undefined, { cors, auth: [bearer({ ann: "token-of-ann" })] });
    const seen = await (await open()).evaluate(
      async ([url, way]) => {
        const remote = await a2a.connect(url, { ...way, headers: { authorization: "Bearer token-of-ann" } });
        const { task } = await remote.send(["é😀", a2a.file(Uint8Array.of(0, 128, 255), { mediaType: "image/png" })]);
        const missing = await remote.getTask({ id: "missing" }).catch((error) => error);
        const refused = await (await a2a.connect(url, way)).send("hi").catch((error) => error);
        const bytes = [...a2a.bytesOf(task.artifacts[0].parts[1])];
        return [a2a.textOf(task), bytes, missing.code, refused.code, refused.challenge];
      },
      [url, way],
    );
    expect(seen).toEqual(["é😀", [0, 128, 255], "TASK_NOT_FOUND", "UNAUTHENTICATED", expect.stringMatching(/^Bearer/)]);
  });

  test.each(ways)("$transport $version: each chunk arrives before the next is made", async (way) => {
    const seen = gate();
    const handler = async function* () {
      yield "one ";
      await seen.opened;
      yield "two";
    };
    const { url } = await start(handler, { cors });
    const page = await open();
    await page.exposeFunction("seen", seen.open);
    const chunks = await page.evaluate(
      async ([url, way]) => {
        const texts = [];
        for await (const event of (await a2a.connect(url, way)).stream("go")) {
          if (event.artifactUpdate && texts.push(a2a.textOf(event)) === 1) await globalThis.seen();
        }
        return texts;
      },
      [url, way],
    );
    expect(chunks).toEqual(["one ", "two"]);
  });

  test("an abort reaches the agent", async () => {
    const [begun, aborted] = [gate(), gate()];
    const handler = async ({ signal }) => {
      begun.open();
      aborted.open(await once(signal, "abort"));
      return "too late";
    };
    const { url } = await start(handler, { cors });
    const page = await open();
    await page.exposeFunction("begun", () => begun.opened);
    const name = await page.evaluate(async (url) => {
      const stop = new AbortController();
      globalThis.begun().then(() => stop.abort());
      return (await a2a.connect(url)).send("go", { signal: stop.signal }).catch((error) => error.name);
    }, url);
    expect(name).toBe("AbortError");
    await aborted.opened;
  });

  test.each([
    ["any 1.0 agent", {}, [], 2],
    ["REST", { transport: "HTTP+JSON" }, [ON_DEMAND.rest], 3],
    ["0.3", { version: "0.3" }, [ON_DEMAND.v03], 3],
  ])("for %s, a page downloads the files that the benchmark counts", async (_, way, onDemand, count) => {
    const { url } = await start(undefined, { cors });
    const page = await open();
    const scripts = await page.evaluate(
      async ([url, way]) => {
        const remote = await a2a.connect(url, way);
        await remote.send("hi");
        await remote.stream("hi").result();
        const paths = performance.getEntriesByType("resource").map(({ name }) => new URL(name).pathname);
        return paths.filter((path) => path.endsWith(".js"));
      },
      [url, way],
    );
    expect(scripts.sort()).toEqual((await browserBundle(source, onDemand)).loaded.sort());
    expect(scripts).toHaveLength(count);
  });

  test("the client stays within its size", async () => {
    expect((await browserBundle('export { connect } from "@a2a-es/client";')).bytes).toBeLessThan(18_500);
  });

  test("code that cannot be downloaded is named, and does not keep a call from being tried again", async () => {
    const { url } = await start(undefined, { cors });
    const page = await open();
    await page.route("**/*.js", (route) => route.abort());
    const refusal = await page.evaluate(
      (url) => a2a.connect(url, { transport: "HTTP+JSON" }).catch(({ code, message }) => ({ code, message })),
      url,
    );
    expect(refusal).toEqual({ code: "UNAVAILABLE", message: expect.stringContaining("code for HTTP+JSON 1.0") });

    const seen = await page.evaluate(async (url) => {
      const tried = [];
      const record = (call, next) => next(tried.push(call.interface.protocolBinding));
      const offlineOnce = (...request) =>
        tried.length === 1 ? Promise.reject(new TypeError("offline")) : fetch(...request);
      const remote = await a2a.connect(url, { interceptors: [record], fetch: offlineOnce });
      return [await remote.getTask({ id: "missing" }).catch(({ code }) => code), tried];
    }, url);
    expect(seen).toEqual(["TASK_NOT_FOUND", ["JSONRPC", "HTTP+JSON", "JSONRPC"]]);
  });

  test("without CORS the page cannot make the agent do anything", async () => {
    const handler = vi.fn(() => "hello");
    const { card } = await start(handler);
    const code = await (await open()).evaluate(
      async (card) => (await a2a.connect(card, { retries: 0 })).send("hi").catch((error) => error.code),
      card,
    );
    expect(code).toBe("UNAVAILABLE");
    expect(handler).not.toHaveBeenCalled();
  });
});
