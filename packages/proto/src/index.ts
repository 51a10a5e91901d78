export * from "./gen/es/lf/a2a/v1/a2a_pb.js";
