// What the client needs of its platform, for those that have only web APIs. Node.js gets node/platform.ts instead.
import type { A2AService } from "@a2a-es/core";
import { decodeText, type HttpClient } from "@a2a-es/core/binding";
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
  /** The JSON in a card's bytes. */
  parseCard(bytes: Uint8Array): unknown;
  /** Starts to read the file that `source` names. Undefined when it is not a file's name. */
  readFile?(source: string): Promise<Uint8Array> | undefined;
  grpc?: {
    /** An interface's address with a scheme. `near` is where the card came from. */
    urlOf(address: string, near: URL | undefined): string;
    open(target: GrpcTarget): Promise<A2AService>;
  };
}

export const platform: Platform = { http: () => fetchClient(), parseCard: (bytes) => JSON.parse(decodeText(bytes)) };
