// What the commands that serve have in common.
import type { RunningServer } from "@a2a-es/node";
import type { TaskStore } from "@a2a-es/server";
import { CliError } from "../errors.js";

/** Says where a server listens, and drains it and closes its store on a signal. */
export async function runUntilStopped(
  starting: Promise<Pick<RunningServer, "url" | "close">>,
  store: TaskStore,
): Promise<void> {
  const server = await starting.catch(async (error) => {
    await store.close?.();
    if (error.code !== "EADDRINUSE") throw error;
    throw new CliError("INTERNAL", `Port ${error.port} is in use`, "Choose another with --port; 0 picks a free one");
  });
  const drain = async (): Promise<void> => {
    await server.close();
    await store.close?.();
    process.exit();
  };
  // A second signal finds no handler, and ends the process at once.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, drain);
  console.log(`listening on ${server.url}`);
}

export function nameAndToken(flag: string): [string, string] {
  const [, name, token] = /^([^=]+)=(\S+)$/.exec(flag) ?? [];
  if (!name || !token) throw new CliError("USAGE", "--bearer must be NAME=TOKEN");
  return [name, token];
}
