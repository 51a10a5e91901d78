// What 0.3's two formats spell alike.
import { type Fields, fieldsOf, listOf } from "../json.js";

export function mapList(value: unknown, each: (item: Fields) => unknown): unknown {
  return Array.isArray(value) ? listOf(value).map(each) : value;
}

export function writeWebhook(config: unknown): Fields {
  const { id, url, token, authentication } = fieldsOf(config);
  const { scheme, credentials } = fieldsOf(authentication);
  return { id, url, token, authentication: authentication && { schemes: [scheme], credentials } };
}

export function readWebhook(config: unknown): Fields {
  const { id, url, token, authentication } = fieldsOf(config);
  const { schemes, credentials } = fieldsOf(authentication);
  return { id, url, token, authentication: authentication && { scheme: [schemes].flat()[0], credentials } };
}
