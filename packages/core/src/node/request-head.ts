import type { Socket } from "node:net";
import type { TLSSocket } from "node:tls";
import { LazyAbort } from "../binding/lazy-abort.js";
import type { PeerCertificate, RequestHead } from "../service.js";

type Headers = Record<string, string | string[] | number | undefined>;

export function headerOf(headers: Headers, name: string): string | undefined {
  const value = headers[name];
  return value === undefined || typeof value === "string" ? value : String(value);
}

/** The head of a request from any of Node.js's servers. Its adapter calls `abort` when the caller goes away. */
export class NodeRequestHead extends LazyAbort implements RequestHead {
  readonly path: string;
  readonly query: string;

  constructor(
    readonly method: string,
    target: string,
    private readonly headers: Headers,
    private readonly socket?: Socket | TLSSocket,
  ) {
    super();
    const mark = target.indexOf("?");
    this.path = mark < 0 ? target : target.slice(0, mark);
    this.query = mark < 0 ? "" : target.slice(mark + 1);
  }

  header(name: string): string | undefined {
    return headerOf(this.headers, name) ?? (name === "host" ? headerOf(this.headers, ":authority") : undefined);
  }

  peerCertificate(): PeerCertificate | undefined {
    const socket = this.socket as TLSSocket | undefined;
    const certificate = socket?.authorized ? socket.getPeerCertificate() : undefined;
    if (!certificate?.raw) return undefined;
    // Every client loads this file too, and should not pay for node:crypto at its start.
    const { X509Certificate } = process.getBuiltinModule("node:crypto");
    const { subject = "", subjectAltName, fingerprint256 } = new X509Certificate(certificate.raw);
    return { subject: subject.replaceAll("\n", ", "), subjectAltName, fingerprint: fingerprint256 };
  }
}
