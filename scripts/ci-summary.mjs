// Adds up what .ci/run has recorded in a folder: each step's exit status, and Vitest's report where it has one.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

const folder = process.argv[2];
const total = { passed: 0, failed: 0 };

for (const file of readdirSync(folder).filter((name) => name.endsWith(".status"))) {
  const step = basename(file, ".status");
  const { passed, failed } = countsOf(step, Number(readFileSync(join(folder, file), "utf8")));
  console.log(`${failed > 0 ? "FAILED" : "ok    "} ${step}`);
  total.passed += passed;
  total.failed += failed;
}
console.log(`${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed > 0 ? 1 : 0;

/** A step without tests counts as one. One that failed outside its tests, such as in an import, counts as a failure. */
function countsOf(step, status) {
  const path = join(folder, `${step}.json`);
  const least = status === 0 ? 0 : 1;
  if (!existsSync(path)) return { passed: 1 - least, failed: least };
  const { numPassedTests, numFailedTests } = JSON.parse(readFileSync(path, "utf8"));
  return { passed: numPassedTests, failed: Math.max(numFailedTests, least) };
}
