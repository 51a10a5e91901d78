// The reference agent mounted in an app, for each host that has an adapter on Node.js.
import { once } from "node:events";
import http, { type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { referenceAgent } from "@a2a-es/conformance/reference-agent";
import { type AgentServer, createServer, type ServerOptions } from "@a2a-es/server";

const PREFIX = "/a2a";

const HOSTS = {
  "node:http": async (server) => (await import("@a2a-es/node/http")).httpHandler(server),
  async Express(server) {
    const { default: express } = await import("express");
    return express().use(PREFIX, (await import("@a2a-es/node/express")).expressHandler(server));
  },
  async Fastify(server) {
    const app = (await import("fastify")).fastify();
    await app.register((await import("@a2a-es/node/fastify")).fastifyPlugin(server), { prefix: PREFIX }).ready();
    return app.routing;
  },
  async "Hono and the fetch handler"(server) {
    const app = new (await import("hono")).Hono().all(
      `${PREFIX}/*`,
      (await import("@a2a-es/server/hono")).honoHandler(server),
    );
    return (await import("@hono/node-server")).getRequestListener(app.fetch);
  },
} satisfies Record<string, (server: AgentServer) => Promise<RequestListener>>;

export type Host = keyof typeof HOSTS;
export const HOST_NAMES = Object.keys(HOSTS) as Host[];

export async function mount(host: Host, options: Omit<ServerOptions, "publicUrl">): Promise<string> {
  const listener = http.createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const publicUrl = `http://127.0.0.1:${(listener.address() as AddressInfo).port}${PREFIX}`;
  listener.on("request", await HOSTS[host](createServer(referenceAgent, { ...options, publicUrl })));
  return publicUrl;
}
