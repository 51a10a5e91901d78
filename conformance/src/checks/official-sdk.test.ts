import { afterEach, expect, test, vi } from "vitest";
import { serveScriptedSdk } from "../../test/official-sdk.js";
import { serveScriptedSdkV03 } from "../../test/official-sdk-v03.js";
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

const FAULTS_OF_0_3 = `
  turn.history-in-send push.no-url invalid.no-message invalid.no-role invalid.no-parts invalid.empty-part
  invalid.unknown-role invalid.parts-type invalid.text-type invalid.metadata-type invalid.get-task-no-id
  invalid.cancel-task-no-id invalid.media-type not-found.subscribe-to-task wire.schema jsonrpc.not-an-object
  across.parts`;

test.for([
  ["1.3.0", serveScriptedSdk, FAULTS_OF_1_3_0],
  ["0.3", serveScriptedSdkV03, FAULTS_OF_0_3],
])(
  "the official SDK %s fails exactly where it departs from the specification",
  { timeout: 120_000 },
  async ([, serve, faults]) => {
    for (const level of ["error", "warn", "info", "log"]) vi.spyOn(console, level).mockImplementation(() => {});
    const { url, close } = await serve();
    // It never retries a webhook, which only a whole timeout would show.
    const report = await runConformance(url, { concurrency: 24, skip: ["webhook.retried"] }).finally(close);
    expect(checksWith(report, "fail")).toEqual(faults.trim().split(/\s+/));
    expect(checksWith(report, "could-not-test").filter((id) => id.startsWith("push."))).toEqual([]);
  },
);
