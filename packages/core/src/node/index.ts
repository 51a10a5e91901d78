export { HTTP2_SETTINGS, widenWindow } from "./http2.js";
export { PacedWriter } from "./paced-writer.js";
export { readBody } from "./read-body.js";
export { headerOf, NodeRequestHead } from "./request-head.js";
export { CONNECT_TIMEOUT_MS, TCP_KEEP_ALIVE_MS } from "./timeouts.js";
