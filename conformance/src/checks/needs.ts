// Conditions on where a check runs.
import { operations } from "@a2a-es/types";
import { dialectOf } from "../dialects/index.js";
import { Skip } from "../outcomes.js";
import { isLoopback } from "../run/credentials.js";
import type { Protocol } from "../wire/errors.js";
import type { Operation } from "../wire/exchange.js";
import type { Need } from "./check.js";

type Situation = Parameters<Need>[0];

export const jsonRpc = ({ binding }: Protocol): boolean => binding === "jsonrpc";
export const rest = ({ binding }: Protocol): boolean => binding === "rest";
export const grpc = ({ binding }: Protocol): boolean => binding === "grpc";
export const json = ({ binding }: Protocol): boolean => binding !== "grpc";
export const v1 = ({ version }: Protocol): boolean => version === "1.0";

export function offering(operation: Operation): (protocol: Protocol) => boolean {
  return (protocol) => dialectOf(protocol).nameOf(operation) !== undefined;
}

export function appliesIf(condition: (situation: Situation) => unknown, otherwise: string): Need {
  return (situation) => (condition(situation) ? undefined : new Skip("not-applicable", otherwise));
}

export function testableIf(condition: (situation: Situation) => unknown, otherwise: string): Need {
  return (situation) => (condition(situation) ? undefined : new Skip("could-not-test", otherwise));
}

export const streaming = appliesIf(({ agent }) => agent.streaming, "the card does not declare streaming");
export const push = appliesIf(({ agent }) => agent.push, "the card does not declare push notifications");
export const extendedCard = appliesIf(({ agent }) => agent.extendedCard, "the card declares no extended card");
export const secured = appliesIf(({ agent }) => agent.secured, "the card does not require credentials");
export const peers = appliesIf(({ peers }) => peers.length > 0, "there is no other interface to compare with");
export const credentials = testableIf(
  ({ settings }) => settings.headers,
  "needs credentials (--bearer, --api-key or --basic)",
);
export const otherIdentity = testableIf(
  ({ settings }) => settings.otherHeaders,
  "needs a second identity (such as --other-bearer)",
);

/** To an agent elsewhere, a loopback URL would name something of its own rather than the suite's listener. */
export const listener = testableIf(
  ({ settings, link }) => settings.webhook?.url || isLoopback(new URL(link.url)),
  "needs a URL at which the agent can reach the suite (--webhook-url)",
);

export const isAboutWebhooks = (operation: Operation): boolean => operation.includes("PushNotification");

/** What it takes to make a valid call of an operation. */
export function toCall(operation: Operation): Need[] {
  if (operations[operation].streaming) return [streaming];
  if (operation === "createTaskPushNotificationConfig") return [push, listener];
  if (operation === "getExtendedAgentCard") return [extendedCard];
  return isAboutWebhooks(operation) ? [push] : [];
}
