// Requests that are wrong in one way each.
import type { Message } from "@a2a-es/types";
import type { RuleId } from "../catalogue/index.js";
import { type Fields, fieldsOf, listOf } from "../json.js";
import { demand, notApplicable } from "../outcomes.js";
import { accepts } from "../run/prompt.js";
import { detailOf, type Protocol } from "../wire/errors.js";
import type { Exchange, Operation } from "../wire/exchange.js";
import { check, type InterfaceCheck } from "./check.js";
import { json, offering, rest, streaming, v1 } from "./needs.js";
import { nameOf, slugOf } from "./requests.js";

interface Flaw {
  rule?: RuleId;
  on?(protocol: Protocol): boolean;
  operation?: Operation;
  /** What the valid message has in place of the prompt. */
  fields?: Partial<Message>;
  /** Spoils a valid message, in the shapes of the interface's dialect. `parts` is the name of its list of parts. */
  spoil(message: Fields, parts: string, params: Fields): unknown;
}

const jsonV1 = (protocol: Protocol): boolean => json(protocol) && v1(protocol);

function badMessage(name: string, what: string, flaw: Flaw): InterfaceCheck<Exchange> {
  const { rule = "validate", on, operation = "sendMessage", fields, spoil } = flaw;
  return check(`invalid.${name}`, `${what} is refused as invalid`, {
    rule,
    on,
    needs: operation === "sendMessage" ? [] : [streaming],
    messages: 1,
    run(t) {
      const edit = (params: Fields): unknown => spoil(fieldsOf(params.message), t.link.dialect.partsKey, params);
      return t.refused("INVALID_PARAMS", operation, { message: t.message(fields) }, { edit });
    },
  });
}

const withParts =
  (value: unknown) =>
  (message: Fields, parts: string): unknown =>
    Object.assign(message, { [parts]: value });
const withFields =
  (fields: Fields) =>
  (message: Fields): unknown =>
    Object.assign(message, fields);

const emptyParts = badMessage("empty-parts", "A message with no parts", { on: v1, spoil: withParts([]) });

const messages = [
  badMessage("no-message", "A send with no message", { spoil: (_message, _parts, params) => delete params.message }),
  badMessage("no-message-id", "A message with no id", {
    rule: "validate-required",
    spoil: withFields({ messageId: undefined }),
  }),
  badMessage("no-role", "A message with no role", {
    rule: "validate-required",
    spoil: withFields({ role: undefined }),
  }),
  badMessage("no-parts", "A message without its list of parts", {
    rule: "validate-required",
    on: json,
    spoil: withParts(undefined),
  }),
  emptyParts,
  badMessage("empty-parts-stream", "A streamed message with no parts", {
    on: v1,
    operation: "sendStreamingMessage",
    spoil: withParts([]),
  }),
  badMessage("empty-part", "A part with no content", { spoil: withParts([{}]) }),
  badMessage("two-contents", "A part that is both text and a file", {
    on: jsonV1,
    spoil: withParts([{ text: "hi", raw: "aGk=" }]),
  }),
  badMessage("old-role", 'The role "user", which is 0.3\'s spelling,', {
    on: jsonV1,
    spoil: withFields({ role: "user" }),
  }),
  badMessage("unknown-role", "A role that does not exist", { on: json, spoil: withFields({ role: "ROLE_NARRATOR" }) }),
  badMessage("parts-type", "A text in place of the list of parts", { on: json, spoil: withParts("hi") }),
  badMessage("text-type", "A text part that holds an object", {
    fields: { parts: [{ text: "hi" }] },
    on: json,
    spoil: (message, parts) => Object.assign(listOf(message[parts])[0] ?? {}, { text: { nested: true } }),
  }),
  badMessage("metadata-type", "Metadata that is not an object", { on: json, spoil: withFields({ metadata: "note" }) }),
  badMessage("base64", "File content that is not base64", {
    on: jsonV1,
    spoil: withParts([{ raw: "*not base64*", mediaType: "text/plain" }]),
  }),
  badMessage("message-type", "A text in place of the message", {
    on: json,
    spoil: (_message, _parts, params) => Object.assign(params, { message: "hi" }),
  }),
  badMessage("negative-history", "A send with a negative history length", {
    on: v1,
    spoil: (_message, _parts, params) => Object.assign(params, { configuration: { historyLength: -1 } }),
  }),
];

const noId = (["getTask", "cancelTask"] as const).map((operation) =>
  check(`invalid.${slugOf(operation)}-no-id`, `${nameOf(operation)} without an id is refused as invalid`, {
    rule: "validate-required",
    on: (protocol) => !rest(protocol),
    run: (t) => t.refused("INVALID_PARAMS", operation, {}),
  }),
);

function badList(
  name: string,
  what: string,
  params: Fields,
  on: (protocol: Protocol) => boolean = offering("listTasks"),
): InterfaceCheck {
  return check(`invalid.${name}`, `${what} is refused as invalid`, {
    rule: "validate",
    on,
    run: (t) => t.refused("INVALID_PARAMS", "listTasks", params),
  });
}

const lists = [
  badList("page-size-negative", "A negative page size", { pageSize: -1 }),
  badList("page-size-zero", "A page size of zero", { pageSize: 0 }),
  badList("page-size-large", "A page size above 100", { pageSize: 150 }),
  badList("page-size-type", "A page size that is not a number", { pageSize: "many" }, jsonV1),
  badList("page-token", "A page token that the server never gave", { pageToken: "!not a token!" }),
  badList("list-history", "A list with a negative history length", { historyLength: -5 }),
  badList("list-status", "A state that does not exist", { status: "TASK_STATE_RUNNING" }, jsonV1),
  badList("list-timestamp", "A time that is not ISO 8601", { statusTimestampAfter: "last Tuesday" }, jsonV1),
];

const explanations = [
  check("invalid.names-field", "A validation error names the field at fault", {
    rule: "validate-explains",
    given: emptyParts,
    run: (_, { error }) => demand(/part/i.test(JSON.stringify(error)), "a mention of the parts", error),
  }),
  check("invalid.bad-request", "A validation error has a BadRequest detail", {
    rule: "error-known-types",
    given: emptyParts,
    run(_, { error }) {
      demand(
        listOf(detailOf(error, "BadRequest")?.fieldViolations)[0]?.field,
        "a BadRequest with a field violation",
        error?.details,
      );
    },
  }),
  check("invalid.media-type", "A part of a media type that the card does not list is refused for that reason", {
    rule: "send-media-type",
    messages: 1,
    async run(t) {
      const mediaType = "chemical/x-conformance";
      if (accepts(t.run.agent, mediaType)) notApplicable("the agent accepts every media type");
      await t.refused("CONTENT_TYPE_NOT_SUPPORTED", "sendMessage", {
        message: t.message({ parts: [{ raw: "aGk=", mediaType }] }),
      });
    },
  }),
];

export const validationChecks = [...messages, ...noId, ...lists, ...explanations];
