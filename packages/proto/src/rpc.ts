export * from "./gen/es/google/rpc/error_details_pb.js";
export * from "./gen/es/google/rpc/status_pb.js";
