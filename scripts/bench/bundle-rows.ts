// What a page downloads to talk to a 1.0 agent over JSON-RPC or REST, minified and gzipped.
import { browserBundle } from "./browser-bundle.js";
import type { Row } from "./row.js";

const OURS = 'export { connect } from "@a2a-es/client";';
const PEER = 'export { ClientFactory } from "@a2a-js/sdk/client";';

async function kilobytes(source: string): Promise<{ value: number }> {
  return { value: (await browserBundle(source)).eagerBytes / 1000 };
}

export const bundleRows: Row[] = [
  {
    name: "browser client, min+gzip",
    target: 2,
    run: async () => ({ unit: "kB", ours: await kilobytes(OURS), baseline: await kilobytes(PEER) }),
  },
];
