// Programs that a test needs and a checkout does not bring.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import net from "node:net";
import { delimiter, join } from "node:path";

/** Its path, or undefined for the test to be skipped. Under A2A_ES_NO_SKIP a missing program is a failure. */
export function findProgram(...names) {
  const paths = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const found = paths.find((path) => existsSync(path));
  if (!found && process.env.A2A_ES_NO_SKIP) throw new Error(`${names[0]} is not on the PATH`);
  return found;
}

/** For a server that must know its URL before it listens. */
export async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts a program that runs until it is stopped. */
export function background(program, args, options = {}) {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const exited = once(child, "exit");
  let text = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      text += chunk;
    });
  }
  return {
    output: () => text,
    async stop() {
      child.kill("SIGKILL");
      await exited;
    },
  };
}
