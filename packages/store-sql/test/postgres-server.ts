// A real PostgreSQL of one's own on loopback, for tests, the fault run and the benchmark.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

/** Debian keeps the server's programs off the PATH. */
const DEBIAN = "/usr/lib/postgresql";
const NOBODY = 65534;

const programs = [
  ...(process.env.PATH ?? "").split(delimiter),
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : []),
].find((folder) => existsSync(join(folder, "initdb")) && existsSync(join(folder, "postgres")));

export const POSTGRES_MISSING = programs ? undefined : "PostgreSQL's initdb and postgres are not installed";

export interface PostgresServer {
  /** Makes an empty database, and gives its URL. */
  newDatabase(options?: string): Promise<string>;
  /** SIGINT is a fast shutdown. SIGQUIT is a crash, after which the server recovers from its log. */
  stop(signal: "SIGINT" | "SIGQUIT"): Promise<void>;
  start(): Promise<void>;
  readonly pid: number;
  close(): Promise<void>;
}

export async function queryOnce(url: string, sql: string): Promise<pg.QueryResultRow[]> {
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  return client
    .query(sql)
    .then(({ rows }) => rows)
    .finally(() => client.end());
}

export async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export async function startPostgres(): Promise<PostgresServer> {
  if (!programs) throw new Error(POSTGRES_MISSING);
  const folder = mkdtempSync(join(tmpdir(), "a2a-es-postgres-"));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder, stdio: "ignore" } as const;
  const initial = ["-D", "data", "-U", "a2a", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"];
  execFileSync(join(programs, "initdb"), initial, options);
  const port = await freePort();
  const urlOf = (database: string): string => `postgres://a2a@127.0.0.1:${port}/${database}`;
  const answers = (): Promise<boolean> => queryOnce(urlOf("postgres"), "SELECT 1").then(Boolean, () => false);
  let child: ChildProcess;
  let databases = 0;
  const isRunning = (): boolean => child.exitCode === null && child.signalCode === null;
  const onExit = (): void => void child.kill("SIGQUIT");

  async function start(): Promise<void> {
    // While the server is down, an outgoing connection can borrow its port for a moment.
    for (let attempt = 1; attempt <= 20; attempt++) {
      child = spawn(
        join(programs as string, "postgres"),
        ["-D", "data", "-h", "127.0.0.1", "-p", `${port}`, "-k", ""],
        options,
      );
      for (; isRunning(); await sleep(25)) if (await answers()) return;
    }
    throw new Error(`PostgreSQL would not start in ${folder}`);
  }

  async function stop(signal: NodeJS.Signals): Promise<void> {
    if (isRunning() && child.kill(signal)) await once(child, "exit");
  }

  process.on("exit", onExit);
  await start();
  return {
    async newDatabase(settings = "") {
      const name = `test${++databases}`;
      await queryOnce(urlOf("postgres"), `CREATE DATABASE ${name} ${settings}`);
      return urlOf(name);
    },
    start,
    stop,
    get pid() {
      return child.pid as number;
    },
    async close() {
      process.off("exit", onExit);
      await stop("SIGQUIT");
      rmSync(folder, { recursive: true });
    },
  };
}
