import { expect, test } from "vitest";
import { mock } from "../../../node/test/harness.js";
import { nodeHttpClient } from "./http-client.js";

test("an abort just after a whole response has arrived leaves the process and the connection alone", async () => {
  const server = await mock((_, response) => response.end("all of it"));
  for (const _ of [1, 2]) {
    const stopping = new AbortController();
    const reply = await nodeHttpClient(undefined)({
      method: "GET",
      url: server.url,
      headers: {},
      signal: stopping.signal,
    });
    for await (const _ of reply.chunks()) break;
    stopping.abort();
    await new Promise(setImmediate);
  }
  expect(new Set(server.requests.map(({ socket }) => socket)).size).toBe(1);
});
