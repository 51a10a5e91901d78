// The parts of the ACTS format that the suite runs. A test that uses anything else is reported, and not run.
import { type Fields, fieldsOf, listOf } from "../json.js";
import type { ErrorName } from "../wire/errors.js";
import { OPERATIONS, type Operation, sendsMessage } from "../wire/exchange.js";

export interface Step extends Fields {
  id: string;
  operation?: string;
  params?: Fields;
  raw?: { method: string; path: string; headers?: Record<string, string>; body?: unknown; body_raw?: string };
  expect?: Fields;
  expect_error?: Fields;
  expect_stream?: Fields;
  capture?: Record<string, string>;
  repeat?: { until: string; max_attempts?: number; delay_ms?: number; backoff?: string };
  delay_ms?: number;
}

export interface ActsTest extends Fields {
  id: string;
  name: string;
  level: string;
  steps: Step[];
  tags?: string[];
  requires_behaviors?: string[];
}

export const DEFAULT_ATTEMPTS = 10;

const snakeCase = (name: string): string => name.replaceAll(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** The format's document and its tests shorten the names of the webhook operations in different ways. */
const BY_NAME = new Map<unknown, Operation>(
  OPERATIONS.flatMap((operation) => {
    const name = snakeCase(operation).replace("task_push", "push");
    const names = [name, name.replace("notification_", ""), name.replace("create_", "set_")];
    return names.map((each): [string, Operation] => [each, operation]);
  }),
);

/** Undefined for the public card, and for a step that calls nothing. */
export function operationOf({ operation, params, raw }: Step): Operation | undefined {
  if (raw)
    return /Send(Streaming)?Message|message[:/](send|stream)/.test(JSON.stringify(raw)) ? "sendMessage" : "getTask";
  return operation === "get_agent_card" && params?.extended ? "getExtendedAgentCard" : BY_NAME.get(operation);
}

export function messagesOf({ steps }: ActsTest): number {
  const sends = steps.filter((step) => sendsMessage(operationOf(step)));
  return sends.reduce((sum, { repeat }) => sum + (repeat ? (repeat.max_attempts ?? DEFAULT_ATTEMPTS) : 1), 0);
}

/** Each is matched by the codes of specification 1.0.1, which the format says prevail over its own table. */
export const ERROR_NAMES = new Map<unknown, ErrorName>([
  ["TaskNotFoundError", "TASK_NOT_FOUND"],
  ["TaskNotCancelableError", "TASK_NOT_CANCELABLE"],
  ["UnsupportedOperationError", "UNSUPPORTED_OPERATION"],
  ["StreamingNotSupportedError", "UNSUPPORTED_OPERATION"],
  ["ExtendedCardNotSupportedError", "UNSUPPORTED_OPERATION"],
  ["ContentTypeNotSupportedError", "CONTENT_TYPE_NOT_SUPPORTED"],
  ["InvalidParamsError", "INVALID_PARAMS"],
  ["VersionNotSupportedError", "VERSION_NOT_SUPPORTED"],
  ["PushNotificationNotSupportedError", "PUSH_NOTIFICATION_NOT_SUPPORTED"],
  ["ExtensionSupportRequiredError", "EXTENSION_SUPPORT_REQUIRED"],
  ["JSONParseError", "PARSE_ERROR"],
  ["MethodNotFoundError", "METHOD_NOT_FOUND"],
  ["InternalError", "INTERNAL"],
]);

export function errorTypesOf({ error_type, code }: Fields): unknown[] {
  const type = error_type ?? code;
  return type === undefined ? [] : [fieldsOf(type).one_of ?? type].flat();
}

export const UNTIL = /^(\S+) +(==|!=|in) +(.+)$/;

const KNOWN = {
  test: "id name description spec_ref level tags transport preconditions requires_behaviors origin steps assertions",
  preconditions: "capabilities skills transport extensions description",
  step: "id description operation params raw expect expect_error expect_stream capture assertion assertions repeat delay_ms",
  raw: "method path headers body body_raw",
  expect: "status body error task message",
  expect_error: "error_type code message details data",
  expect_stream: "min_count max_count ordering events final_event each_event",
  repeat: "until max_attempts delay_ms backoff",
  assertion: "id description source path match any all none",
  collection: "path match",
};

export const QUANTIFIERS = ["any", "all", "none"] as const;

function unknownKeys(kind: keyof typeof KNOWN, value: unknown): string[] {
  const known = KNOWN[kind].split(" ");
  return Object.keys(fieldsOf(value)).flatMap((key) => (known.includes(key) ? [] : `the ${kind} key ${key}`));
}

export function assertionsOf({ assertion, assertions }: Fields): Fields[] {
  return listOf([assertion ?? [], assertions ?? []].flat());
}

function unsupportedInStep(step: Step): unknown[] {
  const { operation, raw, repeat, expect_error = {}, expect_stream } = step;
  return [
    ...unknownKeys("step", step),
    ...(["raw", "expect", "expect_error", "expect_stream", "repeat"] as const).flatMap((key) =>
      unknownKeys(key, step[key]),
    ),
    operation && operation !== "get_agent_card" && !operationOf(step) && `the operation ${operation}`,
    !operation && !raw && !step.assertion && "a step that does nothing",
    ...errorTypesOf(expect_error).map((type) => !ERROR_NAMES.has(type) && `the error ${type}`),
    typeof step.expect?.status === "string" && step.expect.status !== "error" && "a status in quotes",
    repeat && !UNTIL.test(repeat.until) && `the condition ${repeat.until}`,
    (expect_stream?.ordering ?? "monotonic_state") !== "monotonic_state" && `the ordering ${expect_stream?.ordering}`,
    // The suite could not be sure of pointing it at its own listener.
    raw && /push_?notification/i.test(JSON.stringify(raw)) && "a webhook in a raw step",
    raw && !String(raw.path).startsWith("/") && "a raw path that does not begin with a slash",
  ];
}

function unsupportedInAssertion(assertion: Fields): unknown[] {
  const collections = QUANTIFIERS.flatMap((quantifier) => assertion[quantifier] ?? []);
  return [
    ...unknownKeys("assertion", assertion),
    ...collections.flatMap((each) => unknownKeys("collection", each)),
    assertion.source === undefined && "an assertion without a source",
    listOf(collections).some(({ path, match }) => path === undefined || match === undefined) &&
      "a collection without a path and a match",
  ];
}

/** The first construct in a test that the suite cannot run. */
export function unsupportedIn(test: ActsTest): unknown {
  return [
    ...unknownKeys("test", test),
    ...unknownKeys("preconditions", test.preconditions),
    ...test.steps.flatMap(unsupportedInStep),
    ...[test, ...test.steps].flatMap(assertionsOf).flatMap(unsupportedInAssertion),
  ].find(Boolean);
}
