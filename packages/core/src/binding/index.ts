export { MAX_NESTING, quoted, ReadError } from "@a2a-es/types";
export { ERRORS, GRPC_STATUSES } from "../errors.js";
export * from "./calling.js";
export * from "./dialect.js";
export * from "./http.js";
export * from "./json.js";
export * from "./lazy-abort.js";
export * from "./serving.js";
export * from "./wire-errors.js";
