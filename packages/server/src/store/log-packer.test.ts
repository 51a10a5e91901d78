import fc from "fast-check";
import { expect, test } from "vitest";
import { LogPacker, unpack } from "./log-packer.js";

const head = { id: "task", contextId: "context" };

// Few keys and values, so that events often nearly share a layout.
const { event } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom("task", "context", "text", 0, true, null),
    fc.array(tie("value"), { maxLength: 2 }),
    tie("event"),
  ),
  event: fc
    .array(fc.tuple(fc.constantFrom("a", "0", "data", "__proto__"), tie("value")), { maxLength: 3 })
    .map(Object.fromEntries),
}));

test("any slice of a packed log is that slice of its events, also once the layouts have run out", () => {
  const seasoned = new LogPacker();
  const property = fc.property(fc.array(event), fc.nat(6), fc.nat(12), (events, start, end) => {
    for (const packer of [new LogPacker(), seasoned]) {
      const slice = unpack(head, packer.pack(head, events), start, end);
      expect(JSON.stringify(slice)).toBe(JSON.stringify(events.slice(start, end)));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("tasks of one layout share it, and keep only their own values", () => {
  const packer = new LogPacker();
  const [first, second] = ["one", "two"].map((id) => {
    const artifact = { artifactId: `${id}'s`, parts: [{ data: { [id]: 1 } }] };
    return packer.pack({ id, contextId: "c" }, [{ artifactUpdate: { taskId: id, contextId: "c", artifact } }]);
  });
  expect(second[0]).toBe(first[0]);
  expect(second.slice(1)).toEqual(["two's", { two: 1 }]);
});
