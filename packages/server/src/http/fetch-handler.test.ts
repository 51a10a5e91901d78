import { agent, createServer, memoryStore } from "@a2a-es/server";
import { expect, test, vi } from "vitest";
import { userMessage } from "../../../node/test/harness.js";

function call(handler, path, { origin = "https://agent.example", headers = {}, signal = null } = {}) {
  const subject = agent({ name: "Test", description: "A test agent" }, handler);
  const server = createServer(subject, { store: memoryStore(), publicUrl: "https://agent.example" });
  const all = { "content-type": "application/json", "a2a-version": "1.0", ...headers };
  const body = JSON.stringify({ message: userMessage("hi") });
  return server.fetch(new Request(origin + path, { method: "POST", headers: all, body, signal }));
}

test("a rebound name is refused when the request has no Host header, as over HTTP/2", async () => {
  const from = (origin) => call(() => "hello", "/message:send", { origin, headers: { origin } });
  expect((await from("https://agent.example")).status).toBe(200);
  expect((await from("https://rebound.example")).status).toBe(403);
});

test("a caller that has already left is not streamed to", async () => {
  const response = await call(
    async function* () {
      yield "unheard";
    },
    "/message:stream",
    { signal: AbortSignal.abort() },
  );
  expect(await response.text().catch(() => "")).not.toContain("unheard");
});

test("a reader that is behind gets every chunk once it reads", async () => {
  const finished = vi.fn();
  const chunks = Array.from({ length: 500 }, (_, index) => `${index} `.padEnd(1000, "x"));
  const response = await call(async function* () {
    yield* chunks;
    finished();
  }, "/message:stream");
  await vi.waitFor(() => expect(finished).toHaveBeenCalled(), { timeout: 20_000 });
  expect((await response.text()).match(/\d+ x+/g)).toEqual(chunks);
});
