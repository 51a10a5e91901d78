import { A2AError, type A2AService } from "@a2a-es/core";
import { isLoopback } from "../loopback.js";
import type { GrpcTarget } from "../platform.js";
import { lookupOf } from "./http-client.js";

export async function openGrpc({ version, lookupFor, ...options }: GrpcTarget): Promise<A2AService> {
  const { grpcClient } = await import("@a2a-es/grpc/node").catch((cause) => {
    const error = new A2AError("UNSUPPORTED_OPERATION", "To call an agent over gRPC, install @a2a-es/grpc", {
      cause,
    });
    throw Object.assign(error, { unsent: true });
  });
  const dialect = version === "0.3" ? (await import("@a2a-es/compat-v03/node")).GRPC_V03 : undefined;
  const tls = lookupFor ? { ...options.tls, lookup: lookupOf(options.url, lookupFor) } : options.tls;
  return grpcClient({ ...options, tls, dialect });
}

/** `host:port` does not say whether it takes TLS. It does, unless the agent is on plain HTTP too or on this machine. */
export function grpcUrl(address: string, near: URL | undefined): string {
  const bare = address.replace(/^(grpc:\/\/|dns:\/*)/, "").replace(/^grpcs:/, "https:");
  if (bare.includes("://")) return bare;
  const plain = near ? near.protocol === "http:" && !bare.endsWith(":443") : isLoopback(bare.replace(/:\d+$/, ""));
  return `${plain ? "http" : "https"}://${bare}`;
}
