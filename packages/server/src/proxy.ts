// The server's own rules, for a service that stands in for other agents and must answer as this server would.
export { alternativesOf, authenticate, unauthenticated } from "./auth/scheme.js";
export { ANY_MEDIA } from "./card.js";
export { isAboutWebhooks, sendOf } from "./card-checks.js";
export { CONSOLE_LOGGER } from "./observing.js";
export { headersOf } from "./push/notifications.js";
export { Meter } from "./quotas.js";
export { writePageToken } from "./runtime/page-token.js";
export { listQueryOf, MAX_PAGE_SIZE } from "./runtime/queries.js";
export { sortedJson } from "./runtime/sorted-json.js";
export { checkWebhook } from "./runtime/webhook-configs.js";
export { countWhile } from "./store/binary-search.js";
export { RESERVED_TENANTS } from "./tenants.js";
