// How a server under test is set up.
import type { Host } from "./hosts.js";

export interface ServerSpec {
  side: "ours" | "peer";
  /** An SQLite file or a postgres:// URL. Default: memory. */
  database?: string;
  /** Turns authentication on, for this one caller, whose token is its name. */
  principal?: string;
  /** Accepts the tokens that are kept in the database. */
  managedTokens?: boolean;
  /** Turns authentication on with this scheme, by the secret below. */
  scheme?: "jwt" | "hmac";
  /** Records spans and metrics with the OpenTelemetry SDK, and exports none. */
  telemetry?: boolean;
  /** Serves this many tenants, named `t0`, `t1` and so on. */
  tenants?: number;
  /** Mounts the agent in this host's app, instead of on its own port. */
  host?: Host;
}

export const JWT = { issuer: "bench", audience: "bench", secret: "a secret of the benchmark, of no worth" };
