import { constants, type Http2Stream, type ServerHttp2Session } from "node:http2";

export interface SessionLimits {
  silenceMs: number;
  requestMs: number;
  keepAliveMs: number;
}

/**
 * Gives an HTTP/2 connection the timeouts that Node.js has only for HTTP/1.1. While it has calls open it is pinged,
 * which keeps proxies from dropping it and finds a peer that has vanished. One timer serves all of its calls.
 */
export function watchSession(session: ServerHttp2Session, { silenceMs, requestMs, keepAliveMs }: SessionLimits): void {
  /** Each open stream, with the time at which a check first saw it. */
  const streams = new Map<Http2Stream, number>();
  let busy = false;
  let busyAt = Date.now();
  let pingedAt: number | undefined;

  function forget(this: Http2Stream): void {
    streams.delete(this);
  }

  function check(): void {
    const now = Date.now();
    if (busy || streams.size > 0) busyAt = now;
    busy = false;
    if (now - (pingedAt ?? busyAt) > silenceMs) session.destroy();
    if (session.destroyed || streams.size === 0) return;
    for (const [stream, seenAt] of streams) {
      if (seenAt === 0) streams.set(stream, now);
      else if (now - seenAt > requestMs && !stream.state.remoteClose) stream.close(constants.NGHTTP2_CANCEL);
    }
    if (pingedAt !== undefined) return;
    pingedAt = now;
    session.ping(() => {
      pingedAt = undefined;
    });
  }

  const timer = setInterval(check, Math.min(keepAliveMs, silenceMs / 4, requestMs / 4)).unref();
  session.on("close", () => clearInterval(timer));
  session.on("stream", (stream) => {
    busy = true;
    streams.set(stream, 0);
    stream.on("close", forget);
  });
}
