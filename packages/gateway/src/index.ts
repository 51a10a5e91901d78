export { type RunningGateway, serveGateway } from "./gateway.js";
export type {
  AgentOptions,
  GatewayOptions,
  HealthOptions,
  RegistryOptions,
  RouterOptions,
  Selector,
} from "./options.js";
export * from "./orchestration/index.js";
export { nameProblem } from "./registry/entry.js";
export * from "./registry/index.js";
