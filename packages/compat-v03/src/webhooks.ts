// A webhook's config, which is the same in both 0.3 formats.
import type { TaskPushNotificationConfig } from "@a2a-es/core";
import { field, list, object, string } from "@a2a-es/types/read";
import type { PushNotificationConfig } from "@a2a-es/types/v03/jsonrpc";
import type { Json } from "./walk.js";

export function writeWebhook({
  id,
  url,
  token,
  authentication: auth,
}: TaskPushNotificationConfig): PushNotificationConfig {
  return { id, url, token, authentication: auth && { schemes: [auth.scheme], credentials: auth.credentials } };
}

/** A delivery has one Authorization header, so of several schemes the first is used. */
function draftAuthentication(input: unknown): Json {
  const { schemes, credentials } = object(input);
  return { scheme: list("schemes", schemes, string)?.[0], credentials };
}

export function draftWebhook(input: unknown): Json {
  const { id, url, token, authentication } = object(input);
  return { id, url, token, authentication: field("authentication", authentication, draftAuthentication) };
}
