// What the client needs of its platform, for those that have only web APIs. Node.js gets node/platform.ts instead.
import type { A2AService } from "@a2a-es/core";
import type { HttpClient } from "@a2a-es/core/binding";
import { fetchClient } from "./fetch-client.js";
import type { ConnectOptions, TlsOptions } from "./options.js";

export interface GrpcTarget {
  url: string;
  version: string;
  tls?: TlsOptions;
  lookupFor?: ConnectOptions["lookupFor"];
  maxMessageBytes?: number;
}

export interface Platform {
  http(tls: TlsOptions | undefined, lookupFor?: ConnectOptions["lookupFor"]): HttpClient;
  /** Adds HTTP caching to a client, where the platform's own has none. */
  cached?(http: HttpClient): HttpClient;
  readFile?(path: string | URL): Promise<Uint8Array>;
  grpc?(target: GrpcTarget): Promise<A2AService>;
}

export const platform: Platform = { http: () => fetchClient() };
