import { rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { copyCheckout, fingerprints } from "../test/checkout.js";
import { output } from "../workspace.js";

test("generated code is not stale (if it is, run npm run generate)", async () => {
  const cwd = copyCheckout();
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const committed = fingerprints(cwd);
  await output("buf", ["generate"], { cwd });
  expect(fingerprints(cwd)).toEqual(committed);
});
