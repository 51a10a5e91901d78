import { fork } from "node:child_process";
import { once } from "node:events";
import type { Host } from "./hosts.js";

export interface ServerSpec {
  side: "ours" | "peer";
  /** An SQLite file or a postgres:// URL. Default: memory. */
  database?: string;
  /** Turns authentication on, for this one caller, whose token is its name. */
  principal?: string;
  /** Turns authentication on with this scheme, by the secret below. */
  scheme?: "jwt" | "hmac";
  /** Serves this many tenants, named `t0`, `t1` and so on. */
  tenants?: number;
  /** Mounts the agent in this host's app, instead of on its own port. */
  host?: Host;
}

export const JWT = { issuer: "bench", audience: "bench", secret: "a secret of the benchmark, of no worth" };

export interface Usage {
  /** Microseconds, user and system, on all threads. */
  cpu: number;
  rss: number;
}

export interface Server {
  url: string;
  usage(kind: "cpu" | "memory"): Promise<Usage>;
  stop(): Promise<unknown>;
}

export async function startServer(spec: ServerSpec): Promise<Server> {
  const execArgv = [...process.execArgv, "--expose-gc"];
  const child = fork(new URL("server-process.ts", import.meta.url), [JSON.stringify(spec)], { execArgv });
  const exited = once(child, "exit");
  const died = exited.then(([code]) =>
    Promise.reject(new Error(`The server ${JSON.stringify(spec)} exited with ${code}`)),
  );
  died.catch(() => {});
  const reply = async <Value>(): Promise<Value> => (await Promise.race([once(child, "message"), died]))[0];
  return {
    url: await reply<string>(),
    usage(kind) {
      child.send(kind);
      return reply<Usage>();
    },
    stop() {
      child.disconnect();
      return exited;
    },
  };
}
