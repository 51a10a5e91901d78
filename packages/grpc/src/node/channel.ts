import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  connect,
  constants,
  type OutgoingHttpHeaders,
} from "node:http2";
import type { ConnectionOptions } from "node:tls";
import { CONNECT_TIMEOUT_MS, HTTP2_SETTINGS, TCP_KEEP_ALIVE_MS, widenWindow } from "@a2a-es/core/node";

const IDLE_MS = 30_000;
/** Servers built on nghttp2 drop a connection, with all its calls, after 1,000 resets. New calls move on before that. */
const MAX_RESETS = 400;

/** One HTTP/2 connection to an origin, made on demand. While idle it keeps no process alive, so it needs no closing. */
export class Channel {
  #current: Connection | undefined;

  constructor(
    private readonly origin: string,
    private readonly tls?: ConnectionOptions,
  ) {}

  get connection(): Connection {
    if (!this.#current?.takesCalls) this.#current = new Connection(this.origin, this.tls);
    return this.#current;
  }
}

export class Connection {
  readonly #session: ClientHttp2Session;
  #calls = 0;
  #resets = 0;
  #established = false;
  #idleSince = 0;

  constructor(origin: string, tls: ConnectionOptions | undefined) {
    const session = connect(origin, { ...tls, ...HTTP2_SETTINGS });
    this.#session = session;
    const timer = setTimeout(() => session.destroy(new Error("timed out")), CONNECT_TIMEOUT_MS).unref();
    session.on("connect", (_, socket) => {
      clearTimeout(timer);
      socket.setKeepAlive(true, TCP_KEEP_ALIVE_MS);
      widenWindow(session);
      this.#established = true;
    });
    // Each open stream reports the failure itself.
    session.on("error", () => {});
    // The session's own timeout would be set again at every frame.
    const idling = setInterval(() => {
      if (this.#calls === 0 && Date.now() - this.#idleSince >= IDLE_MS) session.close();
    }, IDLE_MS / 2).unref();
    session.on("close", () => clearInterval(idling));
  }

  get takesCalls(): boolean {
    return this.#resets < MAX_RESETS && !this.#session.closed && !this.#session.destroyed;
  }

  /** Call `onClosed` when the stream has closed. */
  open(headers: OutgoingHttpHeaders): ClientHttp2Stream {
    const stream = this.#session.request(headers);
    if (this.#calls++ === 0) this.#session.ref();
    return stream;
  }

  onClosed(): void {
    if (--this.#calls > 0) return;
    this.#idleSince = Date.now();
    if (this.takesCalls) this.#session.unref();
    else this.#session.close();
  }

  cancel(stream: ClientHttp2Stream): void {
    if (!stream.closed) this.#resets++;
    stream.close(constants.NGHTTP2_CANCEL);
    stream.destroy();
  }

  /** After a failure: whether the server is certain not to have seen the request. */
  isUnsent(stream: ClientHttp2Stream): boolean {
    return !this.#established || stream.rstCode === constants.NGHTTP2_REFUSED_STREAM;
  }
}
