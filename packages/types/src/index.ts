export * from "./gen/v1/operations.js";
export * from "./gen/v1/readers.js";
export type * from "./gen/v1/service.js";
export type * from "./gen/v1/types.js";
export type * from "./operation-info.js";
export { quoted, ReadError } from "./read-error.js";
export { MAX_NESTING, setMember, tooDeep } from "./read-json.js";
export { isPaddedBase64 } from "./read-scalars.js";
