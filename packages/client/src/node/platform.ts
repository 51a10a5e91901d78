import { readFile } from "node:fs/promises";
import { decodeText, parseJson } from "@a2a-es/core/binding";
import type { Platform } from "../platform.js";
import { grpcUrl, openGrpc } from "./grpc.js";
import { cached } from "./http-cache.js";
import { nodeHttpClient } from "./http-client.js";

export const platform: Platform = {
  http: nodeHttpClient,
  cached,
  // A server may be fetching a stranger's card, so its depth is checked before it is parsed.
  parseCard: (bytes) => parseJson(decodeText(bytes)),
  readFile(source) {
    if (source.startsWith("file:")) return readFile(new URL(source));
    const isPath = !source.includes("://") && /^(\.{0,2}[/\\]|[A-Za-z]:\\)|\.json$/i.test(source);
    return isPath ? readFile(source) : undefined;
  },
  grpc: { urlOf: grpcUrl, open: openGrpc },
};
