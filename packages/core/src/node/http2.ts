import type { Http2Session } from "node:http2";

/** HTTP/2's default window of 64 KiB would make a file wait for many round trips. */
const WINDOW = 4 * 1024 * 1024;

/** Node.js resets streams once a session holds 10 MB, which one legal message can exceed. The unit is megabytes. */
export const HTTP2_SETTINGS = { maxSessionMemory: 1024, settings: { initialWindowSize: WINDOW } };

/** The connection has a window of its own, which settings do not change. */
export function widenWindow(session: Http2Session): void {
  if (!session.destroyed) session.setLocalWindowSize(4 * WINDOW);
}
