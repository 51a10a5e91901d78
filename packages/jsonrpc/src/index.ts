export { jsonRpcClient } from "./client.js";
export { jsonRpcHandler } from "./server.js";
