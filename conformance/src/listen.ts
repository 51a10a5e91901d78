// A small HTTP server, for webhooks and for client mode's scenarios.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { MAX_ANSWER_BYTES } from "./wire/exchange.js";

export interface Listening {
  url: string;
  close(): Promise<void>;
}

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** A request whose handler throws has its connection dropped. */
export async function listen(handler: Handler, { host = "127.0.0.1", port = 0 } = {}): Promise<Listening> {
  const server = createServer((request, response) => handler(request, response).catch(() => response.destroy()));
  await once(server.listen(port, host), "listening");
  const reachable = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return {
    url: `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
}

export async function readText(request: IncomingMessage): Promise<string> {
  let text = "";
  for await (const chunk of request.setEncoding("utf8")) {
    text += chunk;
    if (text.length > MAX_ANSWER_BYTES) throw new Error("The request is too large");
  }
  return text;
}
