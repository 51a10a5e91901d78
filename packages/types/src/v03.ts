// A2A 0.3 as REST and gRPC carry it. Its JSON-RPC format is `@a2a-es/types/v03/jsonrpc`.
export * from "./gen/v03/operations.js";
export * from "./gen/v03/readers.js";
export type * from "./gen/v03/types.js";
