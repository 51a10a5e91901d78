import fc from "fast-check";
import { expect, test } from "vitest";
import { readEvents } from "./read.js";

async function read(pieces, limit = 1000) {
  const position = {};
  const events = [];
  for await (const json of readEvents(pieces, limit, position)) events.push([position.eventId, json]);
  return events;
}

const LINES = [
  "\ufeffid: 1",
  'data: {"a":',
  'data:"é😀"}',
  "",
  ": comment",
  "retry: 5",
  "",
  "event: ping",
  "data: hello",
  "",
  "event:message",
  "unknown",
  "id:2",
  "data",
  "data:  2",
  "",
];

test("every line ending gives the same events, wherever the bytes are cut", async () => {
  const endings = fc.constantFrom("\n", "\r", "\r\n");
  await fc.assert(
    fc.asyncProperty(endings, fc.array(fc.nat(160), { maxLength: 60 }), async (ending, cuts) => {
      const bytes = Buffer.from(LINES.map((line) => line + ending).join(""));
      const edges = [0, ...cuts.sort((a, b) => a - b), bytes.length + 160];
      const pieces = edges.slice(1).map((end, index) => bytes.subarray(edges[index], end));
      expect(await read(pieces)).toEqual([
        ["1", { a: "é😀" }],
        ["2", 2],
      ]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("an event that the end of the stream cuts short is dropped", async () => {
  expect(await read([Buffer.from("data: 1\n\ndata: 2\n")])).toEqual([[undefined, 1]]);
});

test("an event of many megabytes arrives whole", async () => {
  const text = "x".repeat(20_000_000);
  const bytes = Buffer.from(`data: "${text}"\n\n`);
  const pieces = Array.from({ length: Math.ceil(bytes.length / 4096) }, (_, index) =>
    bytes.subarray(index * 4096, (index + 1) * 4096),
  );
  expect((await read(pieces, 32 * 2 ** 20))[0][1].length).toBe(text.length);
});

test.each(["x", "data: x\n"])("an endless event of %j is refused at the limit", async (piece) => {
  async function* endless() {
    for (;;) yield Buffer.from(piece.repeat(100));
  }
  await expect(read(endless())).rejects.toMatchObject({ code: "MESSAGE_TOO_LARGE" });
});

test("data that is not JSON is the agent's fault", async () => {
  await expect(read([Buffer.from("data: <html>\n\n")])).rejects.toMatchObject({ code: "INVALID_AGENT_RESPONSE" });
});
