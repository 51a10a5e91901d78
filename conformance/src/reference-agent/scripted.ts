// The behaviours that upstream's test kits ask for by a prefix: a2a-tck in the message's id, ACTS in its text.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import {
  artifact,
  authRequired,
  complete,
  data,
  fail,
  file,
  inputRequired,
  type Outputs,
  reject,
  type Turn,
} from "@a2a-es/server";
import { firstText, outputs } from "./commands.js";

type Script = (turn: Turn) => Outputs | string;

const OUTPUT_TXT = { filename: "output.txt", mediaType: "text/plain" };

const text = (value: string) => (): Outputs => outputs([value]);
const inlineFile = (): Outputs => outputs(file(new TextEncoder().encode("Generated file content"), OUTPUT_TXT));

const chunked = (): Outputs =>
  outputs(
    artifact("chunk-1 ", { artifactId: "chunked", lastChunk: false }),
    artifact("chunk-2", { artifactId: "chunked", append: true }),
  );

function slow(duration: number): Script {
  return async function* ({ signal }) {
    await sleep(duration, undefined, { signal });
    yield ["Finished after a while"];
  };
}

async function* untilCanceled({ signal }: Turn): Outputs {
  if (!signal.aborted) await once(signal, "abort");
  yield* [];
}

/** A prefix that begins with another comes first. */
const SCRIPTS: [prefix: string, script: Script][] = [
  ["tck-complete-task", () => outputs(complete("Hello from TCK"))],
  ["tck-artifact-text", text("Generated text content")],
  ["tck-artifact-file-url", () => outputs(file(new URL("https://example.com/output.txt"), OUTPUT_TXT))],
  ["tck-artifact-file", inlineFile],
  ["tck-artifact-data", () => outputs(data({ key: "value", count: 42 }))],
  ["tck-message-response", () => "Direct message response"],
  ["tck-input-required", () => outputs(inputRequired("More input is needed"))],
  ["tck-auth-required", () => outputs(authRequired("An authorization is needed"))],
  // ACTS finds the caller's turns by their place in the history, so this one asks without words.
  ["tck-multi-turn", () => outputs(inputRequired())],
  ["tck-reject-task", () => outputs(reject("rejected"))],
  ["tck-task-failure", () => outputs(fail("The task failed, as it was asked to"))],
  ["tck-long-running", slow(1000)],
  ["tck-cancel", untilCanceled],
  ["tck-stream-001", text("Stream hello from TCK")],
  ["tck-stream-002", () => outputs()],
  ["tck-stream-003", text("Stream task lifecycle")],
  ["tck-stream-ordering-001", text("Ordered output")],
  ["tck-stream-artifact-text", text("Streamed text content")],
  ["tck-stream-artifact-file", inlineFile],
  ["tck-stream-artifact-chunked", chunked],
  ["tck-stream-basic", text("Streamed text content")],
  ["tck-stream-chunked", chunked],
  ["test-resubscribe-message-id", slow(4000)],
];

export function scripted(turn: Turn): Outputs | string | undefined {
  const { messageId } = turn.message;
  const said = firstText(turn);
  const opening = turn.task?.history?.[0]?.parts[0]?.text;
  if (opening?.startsWith("tck-multi-turn"))
    return outputs(/\bdone\b/i.test(said) ? complete("Done") : inputRequired());
  if (!messageId.startsWith("t") && !said.startsWith("tck-")) return undefined;
  return SCRIPTS.find(([prefix]) => messageId.startsWith(prefix) || said.startsWith(prefix))?.[1](turn);
}
