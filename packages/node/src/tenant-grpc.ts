// An A2A 0.3 gRPC request has neither a path nor a field for a tenant, so only its address can name one.
import { constants } from "node:http2";
import type { Endpoint, IncomingCall } from "@a2a-es/core/binding";
import { type GrpcDialect, grpcHandler, isGrpc } from "@a2a-es/grpc/node";
import type { OnePort } from "./one-port.js";

export interface TenantGrpcOptions {
  /** A port for each of these tenants, which answers gRPC alone. 0 picks a free one. */
  ports?: Readonly<Record<string, number>>;
  /** A domain all of whose subdomains lead to this server: a tenant is then at `TENANT.DOMAIN`. */
  domain?: string;
}

export interface TenantGrpc {
  readonly listeners: readonly OnePort[];
  listen(host: string): Promise<void>;
  /** `shared` is the server's own public gRPC address. */
  addressOf(tenant: string, shared: string): string | undefined;
  /** Until this is called, the ports turn every call away. */
  answer(endpoint: Endpoint, dialects: readonly GrpcDialect[]): void;
  /** The endpoint for the server's own port. */
  byHost(endpoint: Endpoint): Endpoint;
}

/** Host names ignore case, so only a tenant in lower case can be one. */
const LABEL = /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/;

export function tenantGrpc({ ports = {}, domain }: TenantGrpcOptions, newListener: () => OnePort): TenantGrpc {
  const listeners: OnePort[] = [];
  const opened = new Map<string, { port: number; onGrpc?: ReturnType<typeof grpcHandler> }>();

  function tenantInHost({ request }: IncomingCall): string | undefined {
    const [, label, rest] = /^([^.]+)\.(.+?)(:\d+)?$/.exec(request.header("host")?.toLowerCase() ?? "") ?? [];
    return rest === domain?.toLowerCase() ? label : undefined;
  }

  return {
    listeners,
    async listen(host) {
      for (const [tenant, wanted] of Object.entries(ports)) {
        const listener = newListener();
        listeners.push(listener);
        listener.http1.on("request", (_, response) => response.writeHead(404).end());
        listener.http2.on("stream", (stream, headers) => {
          const onGrpc = opened.get(tenant)?.onGrpc;
          if (onGrpc && isGrpc(headers["content-type"])) onGrpc(stream, headers);
          else stream.on("error", () => {}).close(constants.NGHTTP2_REFUSED_STREAM);
        });
        opened.set(tenant, { port: (await listener.listen(wanted, host)).port });
      }
    },
    addressOf(tenant, shared) {
      const [, host, port = ""] = /^(.*?)(:\d+)?$/.exec(shared) ?? [];
      const own = opened.get(tenant);
      if (own) return `${host}:${own.port}`;
      return domain && LABEL.test(tenant) ? `${tenant}.${domain}${port}` : undefined;
    },
    answer(endpoint, dialects) {
      for (const [tenant, each] of opened) {
        const own = naming(endpoint, () => tenant);
        each.onGrpc = grpcHandler(own, dialects);
      }
    },
    byHost: (endpoint) => (domain ? naming(endpoint, tenantInHost) : endpoint),
  };
}

/** The address names the tenant as a path would, and must likewise agree with the request and the credential. */
function naming(endpoint: Endpoint, tenantOf: (call: IncomingCall) => string | undefined): Endpoint {
  return {
    ...endpoint,
    admit(call) {
      call.tenant = tenantOf(call);
      return endpoint.admit(call);
    },
    run: (operation, request, call) => endpoint.run(operation, request, call),
  };
}
