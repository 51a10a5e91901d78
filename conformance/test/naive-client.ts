// A small JSON-RPC client that can be made to get one thing wrong.
import { createParser } from "eventsource-parser";

async function resultsOf(response, { parse, decodesEachChunk, keepsBom }) {
  if (!response.headers.get("content-type").includes("event-stream")) return [await response.json()];
  const decoder = new TextDecoder("utf-8", { ignoreBOM: keepsBom });
  let text = "";
  for await (const bytes of response.body) text += decoder.decode(bytes, { stream: !decodesEachChunk });
  const events = [];
  if (parse) events.push(...parse(text));
  else createParser({ onEvent: ({ data }) => events.push(data) }).feed(text);
  return events.map((data) => JSON.parse(data));
}

export function naiveClient(flaw = {}) {
  return async (url, signal) => {
    const card = await (await fetch(`${url}/.well-known/agent-card.json`, { signal })).json();
    flaw.card?.(card);
    const usable = card.supportedInterfaces.filter(
      (each) => each.protocolBinding === "JSONRPC" && each.protocolVersion === "1.0",
    );
    const [first, second] = flaw.choose?.(card.supportedInterfaces) ?? usable;
    const call = (chosen) => {
      const params = {
        tenant: chosen.tenant,
        message: { messageId: "m", role: "ROLE_USER", parts: [{ text: "Hello" }] },
      };
      const body = {
        jsonrpc: "2.0",
        id: 1,
        method: card.capabilities.streaming ? "SendStreamingMessage" : "SendMessage",
        params,
      };
      const headers = { "content-type": "application/json", "a2a-version": "1.0" };
      flaw.request?.(body, headers);
      return fetch(chosen.url, { method: "POST", headers, body: JSON.stringify(body), signal });
    };
    const documents = await resultsOf(await call(first).catch(() => call(second)), flaw);
    const text = JSON.stringify(documents);
    if (!(flaw.succeeded ?? /COMPLETED|ROLE_AGENT/).test(text)) throw new Error(text);
    return flaw.print?.(documents) ?? text;
  };
}
