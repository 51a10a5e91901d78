export { jsonRpcClient } from "./client.js";
export type { JsonRpcDialect } from "./dialect.js";
export { jsonRpcHandler } from "./server.js";
