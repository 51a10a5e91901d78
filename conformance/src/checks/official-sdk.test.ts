import { afterEach, expect, test, vi } from "vitest";
import { serveScriptedSdk } from "../../test/official-sdk.js";
import { checksWith } from "../../test/run.js";
import { runConformance } from "../run/run-conformance.js";

afterEach(() => vi.restoreAllMocks());

// docs/conformance-results.md gives the specification's word on each of these.
const FAULTS_OF_1_3_0 = `
  get.history-negative list.since push.no-url
  invalid.no-role invalid.no-parts invalid.empty-parts invalid.empty-parts-stream invalid.empty-part invalid.two-contents
  invalid.old-role invalid.unknown-role invalid.parts-type invalid.text-type invalid.metadata-type invalid.base64
  invalid.negative-history invalid.list-history invalid.media-type version.patch wire.schema wire.enum-names
  jsonrpc.not-an-object jsonrpc.empty-batch jsonrpc.no-version jsonrpc.wrong-version jsonrpc.no-method
  jsonrpc.method-type jsonrpc.id-type`;

test("the official SDK fails exactly where it departs from the specification", { timeout: 120_000 }, async () => {
  for (const level of ["error", "warn", "info"]) vi.spyOn(console, level).mockImplementation(() => {});
  const { url, close } = await serveScriptedSdk();
  // It never retries a webhook, which only a whole timeout would show.
  const report = await runConformance(url, { concurrency: 24, skip: ["webhook.retried"] }).finally(close);
  expect(checksWith(report, "fail")).toEqual(FAULTS_OF_1_3_0.trim().split(/\s+/));
});
