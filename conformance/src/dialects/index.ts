import type { Protocol } from "../wire/errors.js";
import type { TlsSettings, Transport } from "../wire/exchange.js";
import { grpcTransport } from "../wire/grpc.js";
import { jsonRpcTransport } from "../wire/jsonrpc.js";
import { restTransport } from "../wire/rest.js";
import type { Dialect } from "./dialect.js";
import { V1 } from "./v1.js";
import { V03_JSONRPC } from "./v03-jsonrpc.js";
import { V03_PROTO } from "./v03-proto.js";

export function dialectOf({ binding, version }: Protocol): Dialect {
  if (version === "1.0") return V1;
  return binding === "jsonrpc" ? V03_JSONRPC : V03_PROTO;
}

export function transportOf({ binding, version }: Protocol, url: string, tls: TlsSettings | undefined): Transport {
  if (binding === "jsonrpc") return jsonRpcTransport(url, tls);
  const { route, grpcMethod } = version === "1.0" ? V1 : V03_PROTO;
  return binding === "rest" ? restTransport(url, route, tls) : grpcTransport(new URL(url).origin, grpcMethod, tls);
}
