import { Http2ServerRequest, Http2ServerResponse } from "node:http2";
import type { AddressInfo } from "node:net";
import { hostname } from "node:os";
import type { TlsOptions } from "node:tls";
import { GRPC_V03 } from "@a2a-es/compat-v03/node";
import type { AgentCard } from "@a2a-es/core";
import { GRPC_V1, grpcHandler, isGrpc } from "@a2a-es/grpc/node";
import {
  type AgentServer,
  createServer,
  type DeliveryOptions,
  type Servable,
  type ServerOptions,
} from "@a2a-es/server";
import { OnePort, type Timeouts } from "./one-port.js";
import type { GuardOptions } from "./outbound-guard.js";
import { requestListener } from "./request-listener.js";
import { type TenantGrpcOptions, tenantGrpc } from "./tenant-grpc.js";
import { webhookSender } from "./webhook-sender.js";

export interface ServeOptions extends Omit<ServerOptions, "publicUrl" | "grpcAddress" | "tenantGrpcAddress" | "push"> {
  /** Default 0, which picks a free one. */
  port?: number;
  /** Default `127.0.0.1`: other machines cannot connect until you say so. */
  host?: string;
  /** The URL that callers reach the agent at, such as a proxy's. Default: the address that it listens on. */
  publicUrl?: string;
  /** A path to serve under, such as `/a2a`. It is added to `publicUrl`. */
  path?: string;
  /** The `host:port` that callers reach gRPC at. Default: that of `publicUrl`. False leaves gRPC out of the card. */
  grpcAddress?: string | false;
  /** gRPC addresses that each lead to one tenant, for A2A 0.3, whose requests cannot name one. */
  tenantGrpc?: TenantGrpcOptions;
  /**
   * Webhooks are served at public addresses, and at those in `allow`. False refuses the push notification operations.
   * A proxy leaves them to the agent behind it.
   */
  push?: (DeliveryOptions & GuardOptions) | false;
  /** At least `key` and `cert`. For mutual TLS also `ca`, the issuer of the clients' certificates. */
  tls?: TlsOptions;
  timeouts?: Timeouts;
}

export interface RunningServer<Card = AgentCard | undefined> extends Pick<AgentServer<Card>, "card" | "tenants"> {
  /** Where it listens, such as `http://127.0.0.1:3000`. */
  readonly url: string;
  readonly port: number;
  /** Stops accepting, gives calls and running tasks `graceMs` (default 10 s) to finish, and fails the tasks that do not. */
  close(options?: { graceMs?: number }): Promise<void>;
}

/**
 * Serves an agent on one port: its card, JSON-RPC, REST, gRPC, gRPC-Web and Connect.
 *
 * ```ts
 * const { url } = await serve(hello, { port: 3000, store: memoryStore() });
 * ```
 */
export function serve(servable: Servable, options?: ServeOptions): Promise<RunningServer<AgentCard>>;
/** A server that has only tenants takes `undefined` as its agent. */
export function serve(servable: Servable | undefined, options: ServeOptions): Promise<RunningServer>;
export async function serve(servable: Servable | undefined, options: ServeOptions = {}): Promise<RunningServer> {
  const { port = 0, host = "127.0.0.1", timeouts, keepAliveMs = 15_000 } = options;
  const tls = tlsOf(options);
  const listener = new OnePort({ tls, timeouts, keepAliveMs });
  const ofTenants = tenantGrpc(options.tenantGrpc ?? {}, () => new OnePort({ tls, timeouts, keepAliveMs }));
  const closeAll = async (drained: Promise<void>, graceMs: number): Promise<void> => {
    await Promise.all([listener, ...ofTenants.listeners].map((each) => each.close(drained, graceMs)));
  };
  const giveUp = async (error: unknown): Promise<never> => {
    await closeAll(Promise.resolve(), 0);
    throw error;
  };
  await ofTenants.listen(host).catch(giveUp);
  const address = await listener.listen(port, host).catch(giveUp);
  const url = `${tls ? "https" : "http"}://${reachableHost(host, address)}:${address.port}`;
  const publicUrl = (options.publicUrl ?? url).replace(/\/+$/, "") + (options.path ?? "");

  let server: AgentServer;
  try {
    const grpcAddress = options.grpcAddress ?? (URL.canParse(publicUrl) && hostAndPort(new URL(publicUrl)));
    const push = options.push !== false && { ...options.push, sender: webhookSender(options.push) };
    server = createServer(servable, {
      ...options,
      push,
      publicUrl,
      grpcAddress: grpcAddress || undefined,
      tenantGrpcAddress: (tenant) => (grpcAddress ? ofTenants.addressOf(tenant, grpcAddress) : undefined),
      keepAliveMs,
    });
  } catch (error) {
    return giveUp(error);
  }

  const dialects = [GRPC_V1, GRPC_V03];
  const onRequest = requestListener(server, dialects);
  const onGrpc = grpcHandler(ofTenants.byHost(server.endpoint), dialects);
  ofTenants.answer(server.endpoint, dialects);
  listener.http1.on("request", onRequest);
  listener.http2.on("stream", (stream, headers, _flags, rawHeaders?: string[]) => {
    if (isGrpc(headers["content-type"])) onGrpc(stream, headers);
    else onRequest(new Http2ServerRequest(stream, headers, {}, rawHeaders ?? []), new Http2ServerResponse(stream));
  });

  let closed: Promise<void> | undefined;
  return {
    url,
    port: address.port,
    card: server.card,
    tenants: server.tenants,
    close({ graceMs = 10_000 } = {}) {
      closed ??= closeAll(server.close({ graceMs }), graceMs);
      return closed;
    },
  };
}

function tlsOf({ tls, auth = [] }: ServeOptions): TlsOptions | undefined {
  if (!auth.flat().some(({ declaration }) => declaration.mtlsSecurityScheme)) return tls;
  // Without its own authority, any certificate from a public one would count.
  if (!tls?.ca) throw new TypeError("Mutual TLS needs tls.ca, the issuer of the clients' certificates");
  // The handshake lets everyone in, so that the card stays public and a refusal is a proper 401.
  return { requestCert: true, rejectUnauthorized: false, ...tls };
}

/** A wildcard address cannot be connected to, so the machine's name stands in for it. */
function reachableHost(host: string, { address }: AddressInfo): string {
  if (address === "0.0.0.0" || address === "::") return hostname();
  return host.includes(":") ? `[${host}]` : host;
}

function hostAndPort({ hostname, port, protocol }: URL): string {
  return `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
}
