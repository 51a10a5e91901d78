// TLS connections that the suite makes itself.
import { once } from "node:events";
import { isIP } from "node:net";
import { type ConnectionOptions, connect, type TLSSocket } from "node:tls";
import { CallCredentials, ChannelCredentials, type experimental } from "@grpc/grpc-js";
import type { TlsSettings } from "./exchange.js";

/** An IP address is checked against the certificate, but is not sent as the server's name (RFC 6066, section 3). */
export function connectTls(url: string, options: ConnectionOptions): TLSSocket {
  const { hostname, port } = new URL(url);
  const host = hostname.replaceAll(/[[\]]/g, "");
  return connect({ ...options, host, port: Number(port || 443), servername: isIP(host) ? undefined : host });
}

/** grpc-js's own credentials send any host as the server's name. */
export class GrpcTls extends ChannelCredentials {
  constructor(
    private readonly url: string,
    private readonly settings: TlsSettings | undefined,
  ) {
    super();
  }

  _isSecure(): boolean {
    return true;
  }

  _equals(other: ChannelCredentials): boolean {
    return other === this;
  }

  _createSecureConnector(): experimental.SecureConnector {
    return {
      connect: async (plain) => {
        const socket = connectTls(this.url, { ...this.settings, socket: plain, ALPNProtocols: ["h2"] });
        await once(socket, "secureConnect");
        return { socket, secure: true };
      },
      waitForReady: async () => {},
      getCallCredentials: () => CallCredentials.createEmpty(),
      destroy() {},
    };
  }
}
