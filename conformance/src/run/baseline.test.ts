import { expect, test } from "vitest";
import { baselineOf, parseBaseline } from "./baseline.js";

test("a baseline reads the same with a byte order mark, CRLF and comments", () => {
  const text = "\ufeff# known\r\nsend.blocks  # slow\r\n\r\nlist.order rest/1.0#2\r\n";
  expect(parseBaseline(text)).toEqual(["send.blocks", "list.order rest/1.0#2"]);
});

test("a written baseline lists the failures", () => {
  const results = [
    { check: "a.b", interface: "grpc/0.3", status: "fail" },
    { check: "a.c", interface: "grpc/0.3", status: "pass" },
  ];
  expect(parseBaseline(baselineOf({ results }))).toEqual(["a.b grpc/0.3"]);
});

test.for(["\n", "\r\n", "\r"])("a comment ends at the line end %j", (end) => {
  expect(parseBaseline(["# Known", "card.max-age card", "list.since"].join(end))).toEqual([
    "card.max-age card",
    "list.since",
  ]);
});
