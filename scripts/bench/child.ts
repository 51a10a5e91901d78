// Runs a side of the benchmark in a process of its own.
import { fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const PROGRAMS = ["server-process", "gateway-process", "client-process"] as const;

export interface Child {
  /** Its first message, which is a server's URL. */
  greeting: string;
  ask<Reply>(question: string | object): Promise<Reply>;
  stop(): Promise<unknown>;
}

const pathOf = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));
const BUILT = pathOf("../../node_modules/.cache/a2a-es-bench");
let building: Promise<unknown> | undefined;

/** It runs as plain JavaScript: a TypeScript loader would add a thread, and its memory, to both sides. */
export async function startChild(program: (typeof PROGRAMS)[number], spec: object): Promise<Child> {
  building ??= build({
    entryPoints: PROGRAMS.map((each) => pathOf(`${each}.ts`)),
    outdir: BUILT,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    splitting: true,
    packages: "external",
    platform: "node",
    format: "esm",
  });
  await building;
  const child = fork(`${BUILT}/${program}.mjs`, [JSON.stringify(spec)], {
    execArgv: ["--expose-gc"],
    // The peer logs each webhook delivery.
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  const exited = once(child, "exit");
  const died = exited.then(([code]) =>
    Promise.reject(new Error(`${program} ${JSON.stringify(spec)} exited with ${code}`)),
  );
  died.catch(() => {});
  const reply = async <Reply>(): Promise<Reply> => (await Promise.race([once(child, "message"), died]))[0];
  return {
    greeting: await reply<string>(),
    ask(question) {
      child.send(question);
      return reply();
    },
    stop() {
      child.disconnect();
      return exited;
    },
  };
}
