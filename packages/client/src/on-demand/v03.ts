export { JSONRPC_V03, REST_V03 } from "@a2a-es/compat-v03";
// For the bundler alone: see load.ts.
export { connect } from "../client.js";
