// Apps that have routes of their own, and an agent under /agents/a2a.
import { once } from "node:events";
import http from "node:http";
import { webhookSender } from "@a2a-es/node";
import { expressHandler } from "@a2a-es/node/express";
import { fastifyPlugin } from "@a2a-es/node/fastify";
import { httpHandler } from "@a2a-es/node/http";
import { honoHandler } from "@a2a-es/server/hono";
import { getRequestListener } from "@hono/node-server";
import express from "express";
import fastify from "fastify";
import { Hono } from "hono";
import { hostSubject } from "./host-subject.js";

export const PREFIX = "/agents/a2a";
const limit = "40mb";

export const expressApp =
  (...middleware) =>
  (server) =>
    express()
      .use([(_request, _response, next) => next(), ...middleware])
      .use(PREFIX, expressHandler(server))
      .post("/tasks", (_request, response) => response.send("the app's"));

export async function fastifyApp(server, prepare = (_app) => {}) {
  const app = fastify();
  prepare(app);
  await app.register(fastifyPlugin(server), { prefix: PREFIX });
  await app.post("/tasks", async ({ body }) => body.mine && "the app's").ready();
  return app.routing;
}

function honoApp(server, middleware = (_context, next) => next()) {
  const app = new Hono().use(middleware).all(`${PREFIX}/*`, honoHandler(server));
  app.post("/tasks", (context) => context.text("the app's"));
  return getRequestListener(app.fetch, { overrideGlobalObjects: false });
}

export const APPS = {
  "node:http": (server) => {
    const a2a = httpHandler(server);
    return (request, response) => (request.url.startsWith(PREFIX) ? a2a(request, response) : response.end("the app's"));
  },
  Express: expressApp(),
  "Express after json() and urlencoded()": expressApp(express.json({ limit }), express.urlencoded({ limit })),
  "Express after json() for A2A's type too": expressApp(express.json({ limit, type: ["json", "+json"] })),
  "Express after raw()": expressApp(express.raw({ limit, type: "*/*" })),
  Fastify: (server) => fastifyApp(server),
  "Fastify with a parser of its own": (server) =>
    fastifyApp(server, (app) =>
      app.addContentTypeParser(
        "application/a2a+json",
        { parseAs: "string" },
        app.getDefaultJsonParser("error", "error"),
      ),
    ),
  Hono: (server) => honoApp(server),
  "Hono after reading the JSON": (server) =>
    honoApp(server, async (context, next) => {
      await context.req.json().catch(() => {});
      await next();
    }),
};

/** `publicPath` differs from the app's own path behind a proxy that rewrites it. */
export async function startApp(appOf, { publicPath = PREFIX, ...options } = {}) {
  const listener = http.createServer();
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${listener.address().port}`;
  const push = { sender: webhookSender({ allow: ["127.0.0.1"] }) };
  const server = hostSubject(origin + publicPath, { push, logger: { info() {}, warn() {}, error() {} }, ...options });
  listener.on("request", await appOf(server));
  async function close() {
    await server.close({ graceMs: 0 });
    listener.close().closeAllConnections();
  }
  return { origin, url: origin + PREFIX, close };
}
