// No query leaves the test: DNS is a socket of its own, and the system's lookup is a stand-in.
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { promisify } from "node:util";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { outboundGuard } from "./outbound-guard.js";

const system = vi.hoisted(() => ({ server: "", lookup: vi.fn() }));

vi.mock("node:dns/promises", async (original) => {
  const { Resolver } = await original();
  class OwnResolver extends Resolver {
    constructor(options) {
      super(options);
      this.setServers([system.server]);
    }
  }
  return { Resolver: OwnResolver, lookup: system.lookup };
});

/** It ignores names that hold "silent", and says of the rest that there is no such name. */
const dns = createSocket("udp4").on("message", (query, { port, address }) => {
  if (query.includes("silent")) return;
  query.writeUInt16BE(0x8183, 2);
  dns.send(query, port, address);
});

const PUBLIC = "93.184.215.14";
const found = [{ address: PUBLIC }];
const lookedUp = () => system.lookup.mock.calls.map(([name]) => name);
const addressOf = (name, allow = []) => promisify(outboundGuard({ allow }).lookupFor(`http://${name}`))(name, {});

beforeAll(async () => {
  await once(dns.bind(0, "127.0.0.1"), "listening");
  system.server = `127.0.0.1:${dns.address().port}`;
});
afterAll(() => void dns.close());
beforeEach(() => void system.lookup.mockReset().mockResolvedValue(found));
afterEach(() => void vi.useRealTimers());

test("names whose servers are silent never reach the system's resolver, and keep no other waiting", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const silent = Promise.allSettled(["a", "b", "c"].map((label) => addressOf(`${label}.silent.test`)));
  expect(await addressOf("in-hosts-file.test")).toBe(PUBLIC);
  vi.advanceTimersByTime(4000);
  for (const { reason } of await silent) expect(reason.message).toMatch(/DNS gave no answer for .\.silent\.test/);
  expect(lookedUp()).toEqual(["in-hosts-file.test"]);
});

test("an allowed name, or one without a dot, needs no DNS", async () => {
  expect(await addressOf("hooks.silent.test", ["hooks.silent.test"])).toBe(PUBLIC);
  expect(await addressOf("silent")).toBe(PUBLIC);
});

test("connections that open together share a lookup, and a later one makes its own", async () => {
  await Promise.all(Array.from({ length: 64 }, () => addressOf("busy.test")));
  expect(lookedUp()).toHaveLength(1);
  await addressOf("busy.test");
  expect(lookedUp()).toHaveLength(2);
});

test("lookups that hang take one thread, hold up no allowed name, and leave no backlog", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  let giveUp = () => {};
  system.lookup.mockReturnValueOnce(new Promise((_, reject) => (giveUp = () => reject(new Error("EAI_AGAIN")))));
  const waiting = Promise.allSettled([addressOf("first"), addressOf("second")]);
  await vi.waitFor(() => expect(system.lookup).toHaveBeenCalled());
  expect(await addressOf("own.test", ["own.test"])).toBe(PUBLIC);
  expect(lookedUp()).toEqual(["first", "own.test"]);
  vi.advanceTimersByTime(10_000);
  giveUp();
  const problems = (await waiting).map(({ reason }) => reason.message);
  expect(problems).toEqual(["EAI_AGAIN", "second was not looked up, as other lookups took too long"]);
  expect(await addressOf("second")).toBe(PUBLIC);
});
