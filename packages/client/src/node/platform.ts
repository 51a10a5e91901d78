import { readFile } from "node:fs/promises";
import { A2AError } from "@a2a-es/core";
import type { Platform } from "../platform.js";
import { cached } from "./http-cache.js";
import { lookupOf, nodeHttpClient } from "./http-client.js";

export const platform: Platform = {
  http: nodeHttpClient,
  cached,
  readFile,
  async grpc({ version, lookupFor, ...options }) {
    const { grpcClient } = await import("@a2a-es/grpc/node").catch((cause) => {
      const error = new A2AError("UNSUPPORTED_OPERATION", "To call an agent over gRPC, install @a2a-es/grpc", {
        cause,
      });
      throw Object.assign(error, { unsent: true });
    });
    const dialect = version === "0.3" ? (await import("@a2a-es/compat-v03/node")).GRPC_V03 : undefined;
    const tls = lookupFor ? { ...options.tls, lookup: lookupOf(options.url, lookupFor) } : options.tls;
    return grpcClient({ ...options, tls, dialect });
  },
};
