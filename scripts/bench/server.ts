import type { Usage } from "./answering.js";
import { startChild } from "./child.js";

export interface Server {
  url: string;
  usage(kind: "cpu" | "memory"): Promise<Usage>;
  stop(): Promise<unknown>;
}

export async function startServer(program: "server-process" | "gateway-process", spec: object): Promise<Server> {
  const { greeting, ask, stop } = await startChild(program, spec);
  return { url: greeting, usage: ask, stop };
}
