export { restClient } from "@a2a-es/rest";
// For the bundler alone: see load.ts.
export { connect } from "../client.js";
