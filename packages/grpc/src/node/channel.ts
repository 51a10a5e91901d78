import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  connect,
  constants,
  type OutgoingHttpHeaders,
} from "node:http2";
import type { ConnectionOptions } from "node:tls";
import { CONNECT_TIMEOUT_MS, HTTP2_SETTINGS, releaseStream, TCP_KEEP_ALIVE_MS, widenWindow } from "@a2a-es/core/node";

const IDLE_MS = 30_000;
/** Servers built on nghttp2 drop a connection, with all its calls, after 1,000 resets. New calls move on before that. */
const MAX_RESETS = 400;

export interface OpenStream {
  stream: ClientHttp2Stream;
  /** After a failure: whether the server is certain not to have seen the request. */
  unsent(): boolean;
  cancel(): void;
}

interface Connection {
  session: ClientHttp2Session;
  calls: number;
  resets: number;
  established: boolean;
}

/** One HTTP/2 connection to an origin, made on demand. While idle it keeps no process alive, so it needs no closing. */
export class Channel {
  #current: Connection | undefined;

  constructor(
    private readonly origin: string,
    private readonly tls?: ConnectionOptions,
  ) {}

  open(headers: OutgoingHttpHeaders): OpenStream {
    if (!this.#current || this.#current.session.closed || this.#current.session.destroyed)
      this.#current = this.#connect();
    const connection = this.#current;
    const { session } = connection;
    const stream = session.request(headers);
    if (connection.calls++ === 0) session.ref();
    stream.on("close", () => {
      releaseStream(stream);
      if (--connection.calls > 0) return;
      if (connection === this.#current) session.unref();
      else session.close();
    });
    return {
      stream,
      unsent: () => !connection.established || stream.rstCode === constants.NGHTTP2_REFUSED_STREAM,
      cancel: () => {
        if (!stream.closed && ++connection.resets === MAX_RESETS && connection === this.#current)
          this.#current = undefined;
        stream.close(constants.NGHTTP2_CANCEL);
        stream.destroy();
      },
    };
  }

  #connect(): Connection {
    const session = connect(this.origin, { ...this.tls, ...HTTP2_SETTINGS });
    const connection = { session, calls: 0, resets: 0, established: false };
    const timer = setTimeout(() => session.destroy(new Error("timed out")), CONNECT_TIMEOUT_MS).unref();
    session.on("connect", (_, socket) => {
      clearTimeout(timer);
      socket.setKeepAlive(true, TCP_KEEP_ALIVE_MS);
      widenWindow(session);
      connection.established = true;
    });
    // Each open stream reports the failure itself.
    session.on("error", () => {});
    session.on("timeout", () => connection.calls === 0 && session.close());
    session.setTimeout(IDLE_MS);
    return connection;
  }
}
