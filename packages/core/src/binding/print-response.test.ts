import { readPart } from "@a2a-es/types";
import fc from "fast-check";
import { expect, test } from "vitest";
import { V1 } from "./dialect.js";
import { printResponse } from "./print-response.js";

const [operation] = V1.operations;
const PIECE = 32 * 1024;
const large = Buffer.alloc(3 * PIECE, "a file").toString("base64");

/** A large file's text with a few characters replaced, mostly where it is cut into pieces or ends. */
const damaged = fc
  .tuple(
    fc.integer({ min: 0, max: 4 }),
    fc.integer({ min: -4, max: 4 }),
    fc.string({ unit: fc.constantFrom("=", "A", '"', "\\", "\n", " ", "é", "\ud800", "-"), maxLength: 4 }),
  )
  .map(([piece, offset, text]) => {
    const at = Math.max(0, piece * PIECE + offset);
    return large.slice(0, at) + text + large.slice(at + text.length);
  });

test("a response with large files prints as JSON.stringify prints it, whatever stands in their place", () => {
  const property = fc.property(damaged, fc.jsonValue(), (raw, data) => {
    const parts = [{ raw: large }, { raw }, { text: raw }, { data: { raw, data } }];
    const task = { id: "t", history: [{ parts }], artifacts: [{ parts }] };
    for (const response of [task, { task }, { message: { parts } }, { artifactUpdate: { artifact: { parts } } }]) {
      expect(printResponse(operation, response) === JSON.stringify(response)).toBe(true);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test("a large file is read as it stands only when all of it is padded base64", () => {
  const property = fc.property(damaged, (raw) => {
    let kept = false;
    try {
      kept = readPart({ raw }).raw === raw;
    } catch {}
    expect(kept).toBe(raw.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(raw));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
