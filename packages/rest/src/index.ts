export { restClient } from "./client.js";
export { REST_V1, type RestDialect } from "./dialect.js";
export { errorResponse, methodNotAllowed, type RestHandler, restHandler } from "./server.js";
