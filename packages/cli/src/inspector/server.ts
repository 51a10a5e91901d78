// The inspector's server. It calls agents with the user's credentials, so it answers only its own page.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { decodeText, MAX_MESSAGE_BYTES } from "@a2a-es/core/binding";
import { readBody } from "@a2a-es/core/node";
import { CliError } from "../errors.js";
import { listenOnLoopback } from "../loopback.js";
import { failureOf } from "../output/failure.js";
import { Secrets } from "../output/secrets.js";
import { agentKey, urlOf } from "../remote/reference.js";
import { assetAt, CONTENT_SECURITY_POLICY } from "./assets.js";
import { handlers, type Visit } from "./endpoints.js";
import type { Connection } from "./protocol.js";

export type InspectorOptions = Visit["flags"] & { port: number };

export interface Inspector {
  /** With the token, in the fragment, which a browser sends to no one. */
  url: string;
  close(): void;
}

const HEADERS = {
  "content-security-policy": CONTENT_SECURITY_POLICY,
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

export async function startInspector(options: InspectorOptions): Promise<Inspector> {
  const token = randomBytes(32).toString("base64url");
  const server = createServer((request, response) => {
    respond(request, response, token, options).catch(() => response.destroy());
  });
  const origin = await listenOnLoopback(server, options.port);
  return { url: `${origin}/#token=${token}`, close: () => server.close().closeAllConnections() };
}

async function respond(
  request: IncomingMessage,
  response: ServerResponse,
  token: string,
  options: InspectorOptions,
): Promise<void> {
  const send = (status: number, body: string | Buffer, type = "text/plain; charset=utf-8"): void =>
    void response.writeHead(status, { ...HEADERS, "content-type": type }).end(body);
  const { host = "", origin, authorization = "" } = request.headers;
  // Another site can point its own name at 127.0.0.1, but its requests then carry that name. The port may be a tunnel's.
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host)) return send(403, "The inspector answers only on 127.0.0.1");
  if (origin !== undefined && origin !== `http://${host}`) return send(403, "The inspector answers only its own page");

  const path = request.url ?? "";
  if (request.method === "GET") {
    const asset = await assetAt(path);
    return asset ? send(200, asset.bytes, asset.type) : send(404, "Not found");
  }
  const [given, expected] = [Buffer.from(authorization), Buffer.from(`Bearer ${token}`)];
  if (given.length !== expected.length || !timingSafeEqual(given, expected))
    return send(401, "This page has no valid token. Open the whole address that a2a-es inspect printed.");
  const name = path.replace(/^\/api\//, "");
  if (request.method !== "POST" || (name !== "start" && !Object.hasOwn(handlers, name))) return send(404, "Not found");
  response.writeHead(200, { ...HEADERS, "content-type": "application/x-ndjson" });
  await answer(name, request, response, options);
  response.end();
}

async function answer(
  name: string,
  request: IncomingMessage,
  response: ServerResponse,
  options: InspectorOptions,
): Promise<void> {
  const gone = new AbortController();
  response.on("close", () => gone.abort());
  const { signal } = gone;
  let told = Promise.resolve();
  const tell: Visit["tell"] = (notice) => {
    told = Promise.all([notice, told])
      .then(async ([ready]) => {
        if (!response.write(`${JSON.stringify(ready)}\n`)) await once(response, "drain", { signal });
      })
      .catch(() => void response.destroy());
    return told;
  };

  const secrets = new Secrets();
  try {
    const body = await readBody(request, request.headers["content-length"], MAX_MESSAGE_BYTES);
    const { agentCard, transport, a2aVersion, tenant } = options;
    if (name === "start") return await tell({ value: { agentCard, transport, a2aVersion, tenant } });
    const { connection, input } = JSON.parse(decodeText(body));
    const handler = handlers[name as keyof typeof handlers];
    await handler(input, { flags: flagsFor(connection, options), secrets, signal, tell });
  } catch (error) {
    const failure = failureOf(error);
    await tell({ error: { ...failure, message: secrets.redact(failure.message) } });
  }
}

/** The command line's credentials are for the agent that it named, or the agents of the gateway that it named. */
function flagsFor(connection: Connection, options: InspectorOptions): Visit["flags"] {
  const { agentCard, transport, a2aVersion, tenant, bearer, apiKey, basic, svcParam, trust } = connection;
  if (!agentCard) throw new CliError("USAGE", "Enter an agent's URL");
  const isFirst = options.agentCard !== undefined && agentKey(options) === agentKey({ agentCard });
  if (!isFirst && !/^https?:/.test(urlOf({ agentCard })))
    throw new CliError("USAGE", "Enter an http or https URL. A card file can be named only on the command line");
  const { caCert, insecure, jwks, timeout } = options;
  const typed = Object.entries({ bearer, apiKey, basic, svcParam, trust }).filter(([, value]) => value?.length);
  const isBehindFirst =
    options.agentCard !== undefined && agentKey({ agentCard }).startsWith(`${agentKey(options)}/agents/`);
  return {
    ...(isFirst || isBehindFirst ? options : { caCert, insecure, jwks, timeout }),
    ...(!isFirst && { agentCard: urlOf({ agentCard }) }),
    ...Object.fromEntries(typed),
    transport,
    a2aVersion,
    tenant,
  };
}
