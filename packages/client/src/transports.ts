import type { A2AService } from "@a2a-es/core";
import type { HttpClient } from "@a2a-es/core/binding";
import { jsonRpcClient } from "@a2a-es/jsonrpc";
import { platform } from "#platform";
import type { Access } from "./access.js";
import type { Choice } from "./negotiate.js";
import { codeFor } from "./on-demand/load.js";

/** The service behind an interface. */
export async function openTransport(
  choice: Choice,
  access: Access,
  maxMessageBytes: number | undefined,
): Promise<A2AService> {
  const { url, origin } = choice;
  const { protocolBinding, protocolVersion: version } = choice.interface;
  if (protocolBinding === "GRPC" && platform.grpc)
    return platform.grpc.open({ url, version, tls: access.tls(origin), lookupFor: access.lookupFor, maxMessageBytes });
  const { rest, old } = await codeFor(choice.interface);
  const options = { url, http: followingOwnRedirects(access.http(origin)), maxMessageBytes };
  return rest
    ? rest.restClient({ ...options, dialect: old?.REST_V03 })
    : jsonRpcClient({ ...options, dialect: old?.JSONRPC_V03 });
}

/** Many frameworks answer `/a2a` with a redirect to `/a2a/`. One that keeps the method and the origin is followed. */
function followingOwnRedirects(http: HttpClient): HttpClient {
  return async (call) => {
    const reply = await http(call);
    const location = (reply.status === 307 || reply.status === 308) && reply.header("location");
    const target = location && URL.canParse(location, call.url) && new URL(location, call.url);
    if (!target || target.origin !== new URL(call.url).origin) return reply;
    await reply.body(64 * 1024);
    return http({ ...call, url: target.href });
  };
}
