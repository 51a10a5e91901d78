export { type GrpcClientOptions, grpcClient } from "./client.js";
export { GRPC_V1, type GrpcDialect } from "./dialect.js";
export { grpcHandler, isGrpc } from "./server.js";
