// Nothing here connects anywhere: addresses are only judged, and names go to a resolver of the test's own.
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { outboundGuard } from "./outbound-guard.js";

const NAMES = {
  "public.test": ["93.184.215.14", "2606:2800:21f:cb07::1"],
  "inside.test": ["10.1.2.3"],
  "mixed.test": ["93.184.215.14", "192.168.0.1"],
  "mapped.test": ["::ffff:127.0.0.1"],
};

const guardAllowing = (...allow) =>
  outboundGuard({
    allow,
    resolve: async (name) => NAMES[name.replace(/\.$/, "")] ?? Promise.reject(new Error("no such name")),
  });

test.each(
  `127.0.0.1 127.8.9.1 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.0.1 100.64.0.1 192.0.0.8
  198.18.0.1 192.0.2.1 224.0.0.1 240.0.0.1 255.255.255.255 2130706433 0x7f.1 017700000001 127.1 127.0.0.1. ①②⑦.0.0.1
  [::1] [::] [fe80::1] [fc00::1] [fd12::1] [fec0::1] [ff02::1] [::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::a00:1]
  [2002:a00:1::] [2001::1] [2001:db8::1] inside.test INSIDE.test. mixed.test mapped.test public.test@10.0.0.1`.split(
    /\s+/,
  ),
)("%s is refused", async (host) => {
  expect(await guardAllowing().refusal(`http://${host}/hook`)).toMatch(/is not a public address/);
});

test.each([
  "93.184.215.14",
  "172.32.0.1",
  "[2606:2800:21f:cb07::1]",
  "[::ffff:93.184.215.14]",
  "public.test",
  "unknown.test",
])("%s passes", async (host) => expect(await guardAllowing().refusal(`https://${host}/hook`)).toBeUndefined());

test.each([
  ["127.0.0.1", "127.0.0.1:81", "127.0.0.2"],
  ["127.0.0.1", "mapped.test", "[::1]"],
  ["127.0.0.1:81", "127.0.0.1:81", "127.0.0.1:82"],
  ["127.0.0.1:80", "127.0.0.1", "127.0.0.1:443"],
  ["Inside.Test", "inside.test.", "10.1.2.3"],
  ["10.1.0.0/16", "inside.test", "10.2.0.1"],
  ["::1", "[0:0::1]:81", "127.0.0.1"],
  ["[::1]:81", "[::1]:81", "[::1]"],
  ["fd00::/8", "[fd12::1]", "10.0.0.1"],
])("allowing %s lets in %s and not %s", async (entry, allowed, refused) => {
  const guard = guardAllowing(entry);
  expect(await guard.refusal(`http://${allowed}`)).toBeUndefined();
  expect(await guard.refusal(`http://${refused}`)).toBeTypeOf("string");
});

test.each(["", "*", "*.test", "http://inside.test", "10.0.0.0/40", "a b"])("%j is no exception", (entry) => {
  expect(() => guardAllowing(entry)).toThrow(/An allowed address must be/);
});

test("a connection is given only addresses that have been checked", async () => {
  const lookUp = (name, options) => promisify(guardAllowing().lookupFor(`http://${name}`))(name, options);
  expect(await lookUp("public.test", {})).toBe("93.184.215.14");
  expect(await lookUp("public.test", { all: true })).toMatchObject([{ family: 4 }, { family: 6 }]);
  await expect(lookUp("mixed.test", { all: true })).rejects.toThrow("mixed.test is not a public address");
  expect(() => guardAllowing().lookupFor("http://10.0.0.1")).toThrow("not a public address");
});
