import type { GrpcDialect } from "@a2a-es/grpc/node";
import { A2AService } from "@a2a-es/proto/v03";
import { codecs } from "@a2a-es/proto/v03/node";
import { PROTO_TRANSLATIONS, protoDialect } from "../proto-dialect.js";

/** 0.3 over gRPC. */
export const GRPC_V03: GrpcDialect = {
  ...protoDialect(PROTO_TRANSLATIONS),
  service: A2AService,
  codecs,
  errorCode(status, method) {
    if (status === "UNIMPLEMENTED")
      return method.includes("PushNotification") ? "PUSH_NOTIFICATION_NOT_SUPPORTED" : "UNSUPPORTED_OPERATION";
    if (status !== "FAILED_PRECONDITION") return undefined;
    if (method === "cancelTask") return "TASK_NOT_CANCELABLE";
    return method === "getExtendedAgentCard" ? "EXTENDED_AGENT_CARD_NOT_CONFIGURED" : undefined;
  },
};
