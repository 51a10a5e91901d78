// One listener for HTTP/1.1 and HTTP/2: told apart by ALPN under TLS, and by the HTTP/2 preface in plain text.
import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import https from "node:https";
import type { AddressInfo, Socket } from "node:net";
import type { TLSSocket, TlsOptions } from "node:tls";
import { HTTP2_SETTINGS, widenWindow } from "@a2a-es/core/node";
import { watchSession } from "./session-watch.js";

const PREFACE = Buffer.from("PRI * HTTP/2.0");
/** Longer than the 60 s after which common load balancers drop an idle connection, so that they close first. */
const HTTP1_KEEP_ALIVE_MS = 65_000;
/** How long answers that are already written get to leave, once the server is closing. */
const FLUSH_MS = 1000;

export interface Timeouts {
  /** How long a connection may take over its handshake or a request's headers, go without calls, or ignore a ping. Default 60 s. */
  silenceMs?: number;
  /** How long a whole request may take to arrive. Default 5 minutes. */
  requestMs?: number;
}

export interface PortOptions {
  timeouts: Timeouts | undefined;
  tls: TlsOptions | undefined;
  keepAliveMs: number;
}

export class OnePort {
  readonly http1: http.Server;
  readonly http2: http2.Http2Server;
  readonly #sockets = new Set<Socket>();
  /** Each with whether its timeout is armed. Under TLS these are the decrypted sockets. */
  readonly #http1Sockets = new Map<Socket, boolean>();
  readonly #undecided = new Set<Socket>();
  readonly #sessions = new Set<http2.ServerHttp2Session>();
  readonly #silenceMs: number;

  constructor({ tls, timeouts = {}, keepAliveMs }: PortOptions) {
    const { silenceMs = 60_000, requestMs = 300_000 } = timeouts;
    this.#silenceMs = silenceMs;
    const options = {
      keepAliveTimeout: HTTP1_KEEP_ALIVE_MS,
      headersTimeout: Math.min(silenceMs, requestMs),
      requestTimeout: requestMs,
      connectionsCheckingInterval: Math.min(silenceMs, requestMs) / 4,
      handshakeTimeout: silenceMs,
      noDelay: true,
    };
    this.http1 = tls
      ? https.createServer({ ...options, ...tls, ALPNProtocols: ["h2", "http/1.1"] })
      : http.createServer(options);
    this.http2 = http2.createServer(HTTP2_SETTINGS);
    this.http2.on("session", (session) => {
      widenWindow(session);
      watchSession(session, { silenceMs, requestMs, keepAliveMs });
      this.#sessions.add(session);
      session.on("close", () => this.#sessions.delete(session));
    });

    // The HTTP/1.1 server stays the listener, because its own timeouts only run when it is.
    const event = tls ? "secureConnection" : "connection";
    const [serveHttp1] = this.http1.listeners(event) as [(socket: Socket) => void];
    this.http1.removeListener(event, serveHttp1);
    const stalls = setInterval(() => this.#timeStalledReaders(), silenceMs / 4).unref();
    this.http1.on("close", () => clearInterval(stalls));
    this.http1.on(event, (socket: Socket) => {
      const choose = (isHttp2: boolean): void => {
        if (isHttp2) this.#serveHttp2(socket);
        else {
          this.#http1Sockets.set(socket, false);
          serveHttp1.call(
            this.http1,
            socket.on("close", () => this.#http1Sockets.delete(socket)),
          );
        }
      };
      if (tls) choose((socket as TLSSocket).alpnProtocol === "h2");
      else this.#sniff(socket, choose);
    });
    this.http1.on("connection", (socket: Socket) => {
      this.#sockets.add(socket);
      socket.on("close", () => this.#sockets.delete(socket));
    });
  }

  async listen(port: number, host: string): Promise<AddressInfo> {
    await once(this.http1.listen(port, host), "listening");
    return this.http1.address() as AddressInfo;
  }

  /** Stops accepting. Calls under way have until `drained` settles, or `graceMs` if that is later. */
  async close(drained: Promise<void>, graceMs: number): Promise<void> {
    const deadline = Date.now() + graceMs;
    const closed = new Promise((resolve) => this.http1.close(resolve));
    for (const session of this.#sessions) session.close();
    for (const socket of this.#undecided) socket.destroy();
    // A keep-alive connection becomes idle only when its call has been answered.
    const sweep = setInterval(() => this.http1.closeIdleConnections(), 20);
    await drained;
    const force = setTimeout(() => this.#destroyAll(), Math.max(FLUSH_MS, deadline - Date.now()));
    await closed;
    clearInterval(sweep);
    clearTimeout(force);
  }

  /** Node.js's own timeout closes a socket whose writes make no progress. It is armed only while some are pending. */
  #timeStalledReaders(): void {
    for (const [socket, armed] of this.#http1Sockets) {
      const pending = socket.writableLength > 0;
      if (pending && socket.timeout !== this.#silenceMs) socket.setTimeout(this.#silenceMs);
      else if (!pending && armed && socket.timeout === this.#silenceMs) socket.setTimeout(0);
      this.#http1Sockets.set(socket, pending);
    }
  }

  #destroyAll(): void {
    for (const session of this.#sessions) session.destroy();
    for (const socket of this.#sockets) socket.destroy();
  }

  #sniff(socket: Socket, choose: (isHttp2: boolean) => void): void {
    let seen: Buffer = Buffer.alloc(0);
    const drop = (): void => void socket.destroy();
    const timer = setTimeout(drop, this.#silenceMs);
    const settle = (): void => {
      clearTimeout(timer);
      this.#undecided.delete(socket);
    };
    const onData = (chunk: Buffer): void => {
      seen = Buffer.concat([seen, chunk]);
      const matches = PREFACE.subarray(0, seen.length).equals(seen.subarray(0, PREFACE.length));
      if (matches && seen.length < PREFACE.length) return;
      settle();
      socket.off("data", onData).off("error", drop).off("end", drop).pause().unshift(seen);
      choose(matches);
      if (!matches) socket.resume();
    };
    this.#undecided.add(socket);
    socket.on("data", onData).on("error", drop).on("end", drop).on("close", settle);
  }

  #serveHttp2(socket: Socket): void {
    // The HTTP/1.1 server allows half-open sockets, with which HTTP/2 would never notice that a caller has gone.
    socket.allowHalfOpen = false;
    this.http2.emit("connection", socket);
  }
}
