export type { AgentPage, Filter, RegisteredAgent, Registration, Search } from "./api.js";
export { type RegistryClient, type RegistryClientOptions, registryClient } from "./client.js";
export { type KeptRegistration, keepRegistered } from "./keep-registered.js";
