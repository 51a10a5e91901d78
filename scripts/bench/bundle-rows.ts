// What a page downloads to connect, send and stream with a 1.0 agent, minified and gzipped. The browser check holds the
// files that are counted against those that Chromium asks for.
import { browserBundle, ON_DEMAND } from "./browser-bundle.js";
import type { Row } from "./row.js";

const OURS = 'export { connect } from "@a2a-es/client";';
const PEER = 'export { ClientFactory } from "@a2a-js/sdk/client";';

async function kilobytes(source: string, onDemand?: string[]): Promise<{ value: number }> {
  return { value: (await browserBundle(source, onDemand)).bytes / 1000 };
}

export const bundleRows: Row[] = [
  {
    name: "browser client, min+gzip",
    target: 2,
    run: async () => ({ unit: "kB", ours: await kilobytes(OURS), baseline: await kilobytes(PEER) }),
  },
  {
    name: "browser client for a REST agent, min+gzip",
    run: async () => ({ unit: "kB", ours: await kilobytes(OURS, [ON_DEMAND.rest]), baseline: await kilobytes(PEER) }),
  },
];
