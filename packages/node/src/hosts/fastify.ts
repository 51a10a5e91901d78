import { type AgentServer, notFound } from "@a2a-es/server";
import type { FastifyError, FastifyPluginCallback, RouteHandlerMethod } from "fastify";
import { hostedHandler } from "./hosted-exchange.js";

/**
 * The card, JSON-RPC and REST as a Fastify plugin. The app's hooks run first, and closing the app closes the agent.
 *
 * ```ts
 * await app.register(fastifyPlugin(server), { prefix: "/a2a" });
 * ```
 */
export function fastifyPlugin(server: AgentServer): FastifyPluginCallback {
  const handle = hostedHandler(server);
  return (app, _options, done) => {
    // Fastify would then not route the agent's own URL, which is JSON-RPC's, to this plugin.
    if (/.\/$/.test(app.prefix)) return done(new TypeError(`The prefix ${app.prefix} must not end in a slash`));
    const depth = app.prefix.split("/").filter(Boolean).length;
    const mountPath = new RegExp(`^(?:/+[^/?]+){${depth}}/?`);

    const route: RouteHandlerMethod = ({ raw, url, body }, reply) => {
      // Hijacking would drop the headers that the app's hooks have set.
      for (const [name, value] of Object.entries(reply.getHeaders())) reply.raw.setHeader(name, value ?? "");
      reply.hijack();
      const relativeUrl = depth > 0 ? url.replace(mountPath, "/") : undefined;
      handle({ request: raw, response: reply.raw, relativeUrl, body: () => body ?? raw }, (exchange) =>
        exchange.send(notFound(exchange)),
      );
    };

    // Within this plugin alone, bodies stay unread: the agent has limits and errors of its own.
    app.removeAllContentTypeParsers();
    app.addContentTypeParser("*", (_request, payload, parsed) => parsed(null, payload));
    if (depth > 0) app.all("/", route);
    app.route({ method: app.supportedMethods.filter((each) => each !== "OPTIONS"), url: "/*", handler: route });
    try {
      app.options("/*", route);
    } catch (error) {
      // @fastify/cors takes OPTIONS for every path. `hasRoute` does not find its wildcard.
      if ((error as FastifyError).code !== "FST_ERR_DUPLICATED_ROUTE") throw error;
    }
    // Open streams would keep the app from closing.
    app.addHook("preClose", () => server.close());
    done();
  };
}
