// Faults in validation, errors, versions, credentials and the bindings.
import { CHECKS } from "../../src/checks/index.js";
import { costOf, nameOf, slugOf, TASK_OPERATIONS } from "../../src/checks/requests.js";
import { OPERATIONS } from "../../src/wire/exchange.js";
import {
  around,
  error,
  errorReply,
  from,
  onRest,
  recodes,
  refuses,
  reply,
  request,
  result,
  swallows,
} from "./kinds.js";

export const REQUIRES_EXTENSION = {
  profile: { extensions: [{ uri: "https://extensions.example/audit/v1", required: true }] },
};

/** Refuses every call for its rate, but for the first. */
export function rateLimited(headers) {
  const past = from(2);
  return { ...around("*", (call, next) => (past() ? { status: 429, headers } : next(call))), also: ["not-found"] };
}

/** A fault for each of a family of checks, in the one operation that the check is about. */
const family = (prefix, operations, fault) =>
  Object.fromEntries(operations.map((operation) => [prefix + slugOf(operation), fault(nameOf(operation), operation)]));

const withHeaders = (method, headers) => request(method, (_, call) => Object.assign(call.headers, headers(call)));
const asVersion1 = (method, when = (_version) => true) =>
  withHeaders(method, ({ headers }) => when(headers["a2a-version"]) && { "a2a-version": "1.0" });
const asOwner = (method) => withHeaders(method, (call) => call.own);
const inFirstTenant = (method, when = (_params) => true) =>
  request(method, (params) => when(params) && delete params.tenant);
const disowns = (capability) => ({ card: (json) => delete json.capabilities[capability] });
const onGrpc = (edit) => ({ on: "grpc/1.0", grpc: edit });
const grpcStatus = (code) => ({ "grpc-status": String(code), "grpc-status-details-bin": undefined });

/** Lets the outsider in only on calls about an existing task, so that it can still make one of its own. */
const walls = (area, breach) => ({
  [`${area}.own-task`]: breach("*"),
  ...family(`${area}.`, TASK_OPERATIONS, (method, operation) => {
    // The check that the others build on reads two tasks and sends one message.
    const past = from(operation === "getTask" ? 5 : 1);
    const { call: breached } = breach(method);
    return around(method, (call, next) =>
      past() && (!costOf(operation) || call.json.params.message.taskId) ? breached(call, next) : next(call),
    );
  }),
  [`${area}.list`]: breach("ListTasks"),
  [`${area}.list-context`]: breach("ListTasks"),
});

const acceptsInvalid = Object.fromEntries(
  CHECKS.filter(({ id }) => id.startsWith("invalid.")).map(({ id }) => [id, swallows("*", -32602)]),
);

const wrongCodes = Object.fromEntries(
  CHECKS.filter(({ rule }) => rule.id === "jsonrpc-errors").map(({ id }) => [
    id,
    error("*", (each) => each.code !== -32001 && Object.assign(each, { code: -32603 })),
  ]),
);

const changesId = (change) => reply("*", ({ json }) => Object.assign(json, { id: change(json.id) }));
const hides = (edit) => {
  const known = new Set();
  return reply("*", (answer, call) => {
    known.add(answer.json.result?.task?.id);
    if (answer.json.error && known.has(call.json.params.id)) edit(answer.json.error);
  });
};

export const protocolFaults = {
  ...acceptsInvalid,
  "invalid.names-field": error("SendMessage", (each) => Object.assign(each, { message: "Invalid", data: undefined })),
  "invalid.bad-request": error("SendMessage", (each) => delete each.data),
  "invalid.media-type": request("SendMessage", ({ message }) => delete message.parts[0].mediaType),

  ...family("not-found.", TASK_OPERATIONS, (method) => recodes(method, -32001, -32603)),
  "errors.message": error("*", (each) => delete each.message),
  "errors.details": error("*", (each) => Object.assign(each, { data: { taskId: "t" } })),
  "errors.info": onRest(({ json }) => delete json.error.details),
  "errors.info-jsonrpc": error("*", (each) => Object.assign(each.data[0], { domain: "agent.example" })),
  "errors.codes": onRest((answer) => Object.assign(answer, { status: 410 })),
  "errors.info-metadata": error("*", (each) => Object.assign(each.data[0], { metadata: { attempts: 3 } })),
  "errors.retry-after": rateLimited({}),
  "errors.still-serving": refuses("*", -32603, from(2)),

  ...family("version.unsupported-", OPERATIONS, (method) => asVersion1(method)),
  "version.unsupported-minor": asVersion1("*", (version) => version.startsWith("1.")),
  "version.patch": refuses("*", -32009, (_, call) => call.headers["a2a-version"] !== "1.0"),
  "version.absent": asVersion1("*", (version) => version === undefined),
  "version.empty": asVersion1("*", (version) => version === ""),
  "version.contradicted": asVersion1("*", (version) => version === "0.3"),
  "version.explicit-03": { on: "jsonrpc/0.3", ...refuses("*", -32009, (_, call) => call.headers["a2a-version"]) },
  "version.header-case": refuses("*", -32009, (_, call) => !call.rawHeaders.includes("a2a-version")),

  ...family(
    "capability.",
    OPERATIONS.filter((each) => each.includes("Push")),
    () => disowns("pushNotifications"),
  ),
  ...family("capability.", ["sendStreamingMessage", "subscribeToTask"], () => disowns("streaming")),
  "capability.extended-card": disowns("extendedAgentCard"),

  "extension.required": { card: (json) => Object.assign(json.capabilities, REQUIRES_EXTENSION.profile) },
  "extension.other-version": {
    ...REQUIRES_EXTENSION,
    ...withHeaders("*", ({ headers }) => ({ "a2a-extensions": headers["a2a-extensions"].replace(/v\d+$/, "v1") })),
  },
  "extension.list": {
    ...REQUIRES_EXTENSION,
    ...withHeaders("*", ({ headers }) => ({ "a2a-extensions": headers["a2a-extensions"].split(",")[0] })),
  },
  "extension.unknown": refuses("*", -32004, (_, call) => call.headers["a2a-extensions"]),

  ...family("auth.", OPERATIONS, asOwner),
  "auth.forged": withHeaders("*", (call) => call.headers.authorization && call.own),
  "auth.status": reply(
    "*",
    (answer, call) => answer.status === 401 && Object.assign(answer, errorReply(call, -32600), { status: 200 }),
  ),
  "auth.challenge": reply("*", (answer) => delete answer.headers["www-authenticate"]),
  "auth.not-echoed": error("*", (each, call) =>
    Object.assign(each, { message: `No task for ${call.headers.authorization}` }),
  ),
  "extended-card.get": result("GetExtendedAgentCard", (card) => delete card.skills),
  "extended-card.private": reply("*", (answer) =>
    Object.assign(answer.headers, { "cache-control": "public, max-age=60" }),
  ),

  ...walls("isolation", asOwner),
  ...walls("tenant", inFirstTenant),
  "tenant.path-and-body": {
    on: "rest/1.0",
    call: (call, next) => next(call.json?.tenant ? { ...call, path: `/${call.json.tenant}/message:send` } : call),
  },
  "isolation.same-code": hides((each) => Object.assign(each, { code: -32000 })),
  "isolation.same-words": hides((each) => Object.assign(each, { message: "That task is someone else's" })),
  "isolation.cancel-has-no-effect": asOwner("CancelTask"),

  ...wrongCodes,
  "jsonrpc.parse-error-id": changesId((id) => id ?? undefined),
  "jsonrpc.id-string": changesId((id) => Buffer.from(id).toString("latin1")),
  "jsonrpc.id-number": changesId(String),
  "jsonrpc.id-zero": changesId((id) => id || null),
  "jsonrpc.id-numeric-string": changesId((id) => Number(id) || id),
  "jsonrpc.no-params": refuses("*", -32602, (_, call) => !call.json.params),
  "jsonrpc.envelope": reply("*", ({ json }) => Object.assign(json, { result: null })),
  "jsonrpc.media-type": reply("*", ({ headers }) => Object.assign(headers, { "content-type": "text/plain" })),

  "rest.takes-a2a-json": onRest(
    (answer, { headers }) => headers["content-type"]?.includes("a2a") && Object.assign(answer, { status: 415 }),
  ),
  "rest.media-type": onRest(({ headers }) => Object.assign(headers, { "content-type": "text/plain" })),
  "rest.malformed-json": onRest((answer) => answer.status === 400 && Object.assign(answer, { status: 500 })),
  "rest.unknown-path": onRest(
    (answer, { path }) => !path.includes("/tasks/") && Object.assign(answer, { status: 200, json: {} }),
  ),
  "rest.wrong-verb": onRest((answer) => answer.status === 405 && Object.assign(answer, { status: 500 })),
  "rest.encoded-id": onRest((answer, { path }) => path.includes("%") && Object.assign(answer, { status: 500 })),
  "rest.query-types": {
    on: "rest/1.0",
    call: (call, next) => next({ ...call, path: call.path.replace("=false", "=no") }),
  },
  "rest.error-body": onRest((answer) => Object.assign(answer, { json: answer.json.error })),

  "grpc.unknown-method": onGrpc((outcome) => outcome["grpc-status"] === "12" && Object.assign(outcome, grpcStatus(5))),
  "grpc.malformed-message": onGrpc((outcome) => Object.assign(outcome, grpcStatus(5))),
  "grpc.unknown-field": onGrpc(
    (outcome, { request }) => request.includes("future") && Object.assign(outcome, grpcStatus(3)),
  ),
  "grpc.status-details": onGrpc((outcome) => Object.assign(outcome, { "grpc-status": "9" })),
};
