import { acrossChecks } from "./across.js";
import { authChecks } from "./auth.js";
import { cardChecks } from "./card.js";
import type { Check } from "./check.js";
import { errorChecks } from "./errors.js";
import { getChecks } from "./get.js";
import { answers } from "./interface.js";
import { isolationChecks } from "./isolation.js";
import { jsonRpcChecks } from "./jsonrpc.js";
import { lifecycleChecks } from "./lifecycle.js";
import { listChecks } from "./list.js";
import { negotiationChecks } from "./negotiation.js";
import { pushChecks } from "./push.js";
import { grpcChecks, restChecks } from "./rest-and-grpc.js";
import { sendChecks } from "./send.js";
import { signatureChecks } from "./signatures.js";
import { streamChecks } from "./stream.js";
import { subscribeChecks } from "./subscribe.js";
import { tlsChecks } from "./tls.js";
import { validationChecks } from "./validation.js";
import { webhookChecks } from "./webhooks.js";
import { wireChecks } from "./wire.js";

/** Every check of a server, in the order of the reports. */
export const CHECKS: Check[] = [
  ...cardChecks,
  ...signatureChecks,
  answers,
  ...tlsChecks,
  ...sendChecks,
  ...getChecks,
  ...lifecycleChecks,
  ...streamChecks,
  ...subscribeChecks,
  ...listChecks,
  ...pushChecks,
  ...webhookChecks,
  ...validationChecks,
  ...errorChecks,
  ...negotiationChecks,
  ...authChecks,
  ...isolationChecks,
  ...wireChecks,
  ...jsonRpcChecks,
  ...restChecks,
  ...grpcChecks,
  ...acrossChecks,
];
