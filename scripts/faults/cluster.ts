// Three instances on one PostgreSQL, and the things that can happen to them.
import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, connect, type Transport } from "@a2a-es/client";
import type { PostgresServer } from "../../packages/store-sql/test/postgres-server.js";
import type { Random } from "./random.js";

/** Short, so that a fault takes a second or two. */
export const LEASE_MS = 1000;
export const FAULTS = ["kill -9", "SIGSTOP", "database restart", "database crash", "SIGTERM"] as const;
export type Fault = (typeof FAULTS)[number];

const TRANSPORTS: Transport[] = ["JSONRPC", "HTTP+JSON", "GRPC"];

interface Instance {
  child: ChildProcess;
  clients: Client[];
}

export class Cluster {
  /** What instances have logged as errors, and any exit that nobody asked for. */
  readonly complaints: string[] = [];
  readonly #instances: Instance[] = [];
  readonly #children = new Set<ChildProcess>();

  constructor(
    private readonly postgres: PostgresServer,
    private readonly database: string,
  ) {}

  async start(): Promise<void> {
    this.#instances.push(...(await Promise.all([this.#spawn(), this.#spawn(), this.#spawn()])));
  }

  /** Any instance, which may be dead or frozen. gRPC is left out where events need their numbers: it carries none. */
  anyClient(random: Random, { numbered = false } = {}): Client {
    return random.pick(random.pick(this.#instances).clients.slice(0, numbered ? -1 : undefined));
  }

  /** Resolves when the fault is over. */
  async inflict(fault: Fault, random: Random): Promise<void> {
    const index = random.below(this.#instances.length);
    const { child } = this.#instances[index] as Instance;
    // Up to twice the lease, so that some outages outlast it and some do not.
    const pauseMs = random.below(2 * LEASE_MS);
    if (fault === "SIGSTOP") {
      child.kill("SIGSTOP");
      await sleep(1.2 * LEASE_MS + pauseMs / 2);
      child.kill("SIGCONT");
    } else if (fault === "kill -9" || fault === "SIGTERM") {
      await this.#end(child, fault === "SIGTERM" ? fault : "SIGKILL");
      this.#instances[index] = await this.#spawn();
    } else {
      await this.postgres.stop(fault === "database crash" ? "SIGQUIT" : "SIGINT");
      await sleep(pauseMs);
      await this.postgres.start();
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#children].map((child) => this.#end(child, "SIGKILL")));
  }

  async #end(child: ChildProcess, signal: NodeJS.Signals): Promise<void> {
    if (this.#children.delete(child) && child.kill(signal)) await once(child, "exit");
  }

  async #spawn(): Promise<Instance> {
    const execArgv = ["--import=tsx", "--conditions=a2a-es-source"];
    const child = fork(new URL("instance.ts", import.meta.url), [this.database, String(LEASE_MS)], { execArgv });
    this.#children.add(child);
    const url = await new Promise<string>((resolve, reject) => {
      child.on("message", (news: { url?: string; error: string }) =>
        news.url ? resolve(news.url) : this.complaints.push(news.error),
      );
      child.on("exit", (code) => {
        if (this.#children.delete(child)) this.complaints.push(`An instance exited by itself, with ${code}`);
        reject(new Error("An instance did not start"));
      });
    });
    const clients = TRANSPORTS.map((transport) =>
      connect(url, { transport, version: "1.0", cache: false, retries: 0, timeoutMs: 5000 }),
    );
    return { child, clients: await Promise.all(clients) };
  }
}
