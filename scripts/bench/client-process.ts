// One client under test, in a process of its own. It makes calls for as long as it is told to.
import { connect, type Transport } from "@a2a-es/client";
import { answerParent, specOfProcess } from "./answering.js";
import { loadFor, type Round } from "./measure.js";
import { send, stream } from "./workloads.js";

export interface ClientSpec {
  side: "ours" | "peer";
  url: string;
  transport: Transport;
  /** Streams this many chunks, instead of sending a small message. */
  chunks?: number;
}

async function operationOf({ side, url, transport, chunks }: ClientSpec): Promise<() => Promise<unknown>> {
  if (side === "ours") return (chunks ? stream(chunks) : send())(await connect(url, { transport, cache: false }));
  const { peerClient, peerSend, peerStream } = await import("./peer-workloads.js");
  const client = await peerClient(url, transport);
  return chunks ? peerStream(client, chunks) : peerSend(client);
}

const operation = await operationOf(specOfProcess());
answerParent("ready", (round: Round) => loadFor(operation, round));
