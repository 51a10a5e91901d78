export { type GuardOptions, type OutboundGuard, outboundGuard, RefusedAddressError } from "./outbound-guard.js";
export { type RunningServer, type ServeOptions, serve } from "./serve.js";
export { webhookSender } from "./webhook-sender.js";
