export { writeTask as taskToV03 } from "./json-values.js";
export { JSONRPC_V03 } from "./jsonrpc-dialect.js";
export { readAnyCard } from "./read-card.js";
export { REST_V03 } from "./rest-dialect.js";
export { cardForBoth } from "./write-card.js";
