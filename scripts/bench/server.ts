import { fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import type { ServerSpec, Usage } from "./server-spec.js";

export interface Server {
  url: string;
  usage(kind: "cpu" | "memory"): Promise<Usage>;
  stop(): Promise<unknown>;
}

const built = fileURLToPath(new URL("../../node_modules/.cache/a2a-es-bench", import.meta.url));
let building: Promise<unknown> | undefined;

/** Servers run as plain JavaScript: a TypeScript loader would add a thread, and its memory, to both sides. */
export async function startServer(spec: ServerSpec): Promise<Server> {
  building ??= build({
    entryPoints: [fileURLToPath(new URL("server-process.ts", import.meta.url))],
    outdir: built,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    splitting: true,
    packages: "external",
    platform: "node",
    format: "esm",
  });
  await building;
  const child = fork(`${built}/server-process.mjs`, [JSON.stringify(spec)], {
    execArgv: ["--expose-gc"],
    // The peer logs each webhook delivery.
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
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
