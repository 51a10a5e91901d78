export type * from "@a2a-es/types";
export { bytesOf, type Content, data, file, messageFields, type PartOptions, textOf } from "./content.js";
export { A2AError, type A2AErrorOptions, type ErrorCode, type ErrorDetail, invalidParams } from "./errors.js";
export type {
  A2AService,
  CallContext,
  CallReply,
  FinalRequest,
  Logger,
  OperationName,
  PeerCertificate,
  Principal,
  RequestHead,
  WirePayload,
} from "./service.js";
export { isInterrupted, isSettled, isTerminal } from "./states.js";
export { TaskFolder, type TaskView } from "./task-folder.js";
