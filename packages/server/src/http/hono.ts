import type { AgentServer } from "../server.js";

/** As much of Hono's context as is needed. */
interface HonoContext {
  req: { raw: Request; arrayBuffer(): Promise<ArrayBuffer> };
}

/**
 * The card, JSON-RPC and REST as a Hono handler, whether or not earlier middleware has read the body.
 *
 * ```ts
 * app.all("/a2a/*", honoHandler(server));
 * ```
 */
export function honoHandler(server: AgentServer): (context: HonoContext) => Promise<Response> {
  return async ({ req }) => {
    if (!req.raw.bodyUsed) return server.fetch(req.raw);
    // Hono keeps a body that was read through it.
    const { url, method, headers, signal } = req.raw;
    return server.fetch(new Request(url, { method, headers, signal, body: await req.arrayBuffer() }));
  };
}
