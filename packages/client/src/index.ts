export { A2AError, bytesOf, data, file, isInterrupted, isTerminal, TaskFolder, textOf } from "@a2a-es/core";
export { httpClientFor } from "./access.js";
export { type Client, connect, findCard } from "./client.js";
export type { CardSource, FoundCard } from "./discovery.js";
export { negotiate } from "./negotiate.js";
export type {
  CallOptions,
  ConnectOptions,
  InterceptedCall,
  Interceptor,
  SendOptions,
  TlsOptions,
  Transport,
} from "./options.js";
export type { TaskStream } from "./task-stream.js";
