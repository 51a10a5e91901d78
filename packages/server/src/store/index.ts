// What it takes to write a store.
export { advance } from "./advance.js";
export * from "./records.js";
export type * from "./task-store.js";
export { Watchers } from "./watchers.js";
export * from "./webhook-store.js";
