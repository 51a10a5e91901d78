// A server for scale.check.ts, in a process of its own so that its memory can be measured.
import { referenceAgent } from "@a2a-es/conformance/reference-agent";
import { serve } from "@a2a-es/node";
import { agent, memoryStore, type Outputs } from "@a2a-es/server";
import { openDatabase } from "../bench/databases.js";

const [database = ""] = process.argv.slice(2);

/** 200 MB in chunks of a given size. Repeating a character would let the engine share one small string. */
async function* flood(chunkBytes: number): Outputs {
  for (let sent = 0; sent < 200e6; sent += chunkBytes) yield Buffer.alloc(chunkBytes, "x").toString();
}

const subject = agent(referenceAgent.profile, (turn) =>
  turn.text.startsWith("flood ") ? flood(Number(turn.text.slice("flood ".length))) : referenceAgent.handler(turn),
);
const server = await serve(subject, { store: database === "memory" ? memoryStore() : await openDatabase(database) });

process.on("message", () => {
  globalThis.gc?.();
  const { heapUsed, external } = process.memoryUsage();
  process.send?.((heapUsed + external) / 2 ** 20);
});
process.on("disconnect", () => process.exit());
process.send?.(server.url);
