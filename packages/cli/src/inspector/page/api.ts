// The page's calls to its server.
import type { Connection, Endpoints, Notice } from "../protocol.js";
import { h } from "./dom.js";
import { exchangeRecorder } from "./wire-view.js";

// The token leaves the address bar, and stays with this tab through reloads.
const [, given] = /^#token=([\w-]+)$/.exec(location.hash) ?? [];
if (given) {
  sessionStorage.setItem("token", given);
  history.replaceState(undefined, "", "/");
}

export async function* ask<Name extends keyof Endpoints>(
  name: Name,
  connection: Connection,
  input: Endpoints[Name]["input"],
  signal?: AbortSignal,
): AsyncIterable<Endpoints[Name]["value"]> {
  const headers = { authorization: `Bearer ${sessionStorage.getItem("token")}` };
  const body = JSON.stringify({ connection, input });
  const response = await fetch(`/api/${name}`, { method: "POST", headers, body, signal }).catch((cause) => {
    throw new Error("The inspector has stopped. Run a2a-es inspect again.", { cause });
  });
  if (!response.ok || !response.body) throw new Error(await response.text());
  const record = exchangeRecorder();
  for await (const line of linesOf(response.body)) {
    const notice: Notice<Endpoints[Name]["value"]> = JSON.parse(line);
    record(notice);
    if (notice.error) throw Object.assign(new Error(notice.error.message), { code: notice.error.code });
    if (notice.value) yield notice.value;
  }
}

export async function askOnce<Name extends keyof Endpoints>(
  name: Name,
  connection: Connection,
  input: Endpoints[Name]["input"],
): Promise<Endpoints[Name]["value"]> {
  for await (const value of ask(name, connection, input)) return value;
  throw new Error("The inspector gave no answer");
}

async function* linesOf(body: ReadableStream<BufferSource>): AsyncIterable<string> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let step = await reader.read(); !step.done; step = await reader.read()) {
    const [first = "", ...others] = step.value.split("\n");
    const lines = [pending + first, ...others];
    pending = lines.pop() as string;
    yield* lines;
  }
}

export function errorView(error: unknown): HTMLElement {
  const { message, code = "" } = error as Error & { code?: string };
  const text = message.replace("trustedOrigins", "the trusted origins, under Credentials");
  const needsCredentials = code === "A2ACLI_ERR_AUTH_FAILED" && text === message;
  return h(
    "div",
    { className: "callout bad", role: "alert" },
    code.endsWith("Error") && h("strong", {}, code),
    h("p", {}, text),
    needsCredentials && h("p", {}, "Enter them under Credentials, and connect again."),
  );
}
