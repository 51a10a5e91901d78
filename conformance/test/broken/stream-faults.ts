// Faults in streams, subscriptions and webhooks.
import {
  alsoCall,
  around,
  eachEvent,
  from,
  IMPATIENT,
  isEnd,
  losesEnd,
  never,
  recodes,
  refuses,
  reply,
  request,
  result,
  resultReply,
  stream,
  swallows,
} from "./kinds.js";

const SEND = "SendStreamingMessage";
const SUBSCRIBE = "SubscribeToTask";
const CREATE = "CreateTaskPushNotificationConfig";
const DELETE = "DeleteTaskPushNotificationConfig";
const GET = "GetTaskPushNotificationConfig";
const LIST = "ListTaskPushNotificationConfigs";

const aMessage = { message: { messageId: "m", role: "ROLE_AGENT", parts: [{ text: "by the way" }] } };
const losesChunks = (method) => eachEvent(method, (event) => event.artifactUpdate && []);
const pretendsToDelete = around(DELETE, (call) => resultReply(call, {}));
const deliver = (edit, rest = {}) => ({
  deliver: (call, next) => (edit(call) ? next(call) : { status: 204 }),
  ...rest,
});

const holdsBack = stream(SEND, async function* (events) {
  const all = [];
  for await (const event of events) all.push(event);
  yield* all;
});

const cancelsOnHangUp = stream(SEND, async function* (events, call) {
  for await (const event of events) {
    if (event.task) call.signal.addEventListener("abort", () => alsoCall(call, "CancelTask", { id: event.task.id }));
    yield event;
  }
});

function thirdSubscriberMissesOut() {
  const third = from(3);
  return stream(SUBSCRIBE, async function* (events) {
    const unlucky = third();
    for await (const event of events) if (!unlucky || !event.artifactUpdate) yield event;
  });
}

function oneLeavingEndsAll() {
  const left = new AbortController();
  return stream(SUBSCRIBE, async function* (events, call) {
    call.signal.addEventListener("abort", () => left.abort());
    for await (const event of events) if (!left.signal.aborted) yield event;
  });
}

function onlyFirstWebhooks(count) {
  const tooMany = from(count + 1);
  return around(CREATE, (call, next) =>
    tooMany() ? resultReply(call, { ...call.json.params, id: "forgotten" }) : next(call),
  );
}

function failsSecondDelete() {
  const second = from(2);
  return refuses(DELETE, -32603, second);
}

export const streamFaults = {
  "stream.opens": refuses(SEND, -32004),
  "stream.sse": reply(SEND, (each) => Object.assign(each, { status: 201 })),
  "stream.first-event": eachEvent(SEND, (event) => event.task && []),
  "stream.only-updates": eachEvent(SEND, (event) => event.task && [event, aMessage]),
  "stream.event-ids": eachEvent(
    SEND,
    ({ artifactUpdate }) => artifactUpdate && Object.assign(artifactUpdate, { contextId: "other" }),
  ),
  "stream.reaches-end": losesEnd(SEND),
  "stream.nothing-after-end": eachEvent(SEND, (event) => isEnd(event) && [event, event]),
  "stream.time-order": eachEvent(
    SEND,
    (event) => isEnd(event) && Object.assign(event.statusUpdate.status, { timestamp: "2020-01-01T00:00:00Z" }),
  ),
  "stream.appends": eachEvent(
    SEND,
    ({ artifactUpdate }) => artifactUpdate && Object.assign(artifactUpdate, { append: true }),
  ),
  "stream.agrees-with-get": losesChunks(SEND),
  "stream.final-flag": {
    on: "jsonrpc/0.3",
    ...eachEvent("message/stream", (event) => event.final && Object.assign(event, { final: false })),
  },
  "stream.chunks": eachEvent(
    SEND,
    ({ artifactUpdate: chunk }) => chunk && Object.assign(chunk, { append: !chunk.append }),
  ),
  "stream.chunks-stored": result("GetTask", ({ artifacts: [{ parts }] }) => parts.push(parts.at(-1))),
  "stream.direct-reply": eachEvent(SEND, (event) => [event, event]),
  "stream.ignores-immediate": eachEvent(SEND, (event, call) => call.json.params.configuration && !event.task && []),
  "stream.rejected": {
    ...stream(SEND, async function* (events) {
      yield* events;
      await never();
    }),
    ...IMPATIENT,
  },
  "stream.live": { ...holdsBack, ...IMPATIENT },
  "stream.next-turn": request(SEND, ({ message }) => delete message.taskId),
  "stream.hang-up": cancelsOnHangUp,

  "subscribe.ended": recodes(SUBSCRIBE, -32004, -32001),
  "subscribe.snapshot": eachEvent(
    SUBSCRIBE,
    ({ task }) => task && [{ statusUpdate: { taskId: task.id, status: task.status } }],
  ),
  "subscribe.until-end": losesEnd(SUBSCRIBE),
  "subscribe.several": thirdSubscriberMissesOut(),
  "subscribe.one-leaves": oneLeavingEndsAll(),
  "subscribe.beside-sender": losesEnd(SEND),
  "subscribe.reconnect": losesChunks(SUBSCRIBE),

  "push.create": result(CREATE, (config) => delete config.id),
  "push.get": result(GET, (config) => delete config.url),
  "push.get-unknown": swallows(GET, -32001),
  "push.list": result(LIST, ({ configs }) => configs.pop()),
  "push.delete": pretendsToDelete,
  "push.get-deleted": swallows(GET, -32001),
  "push.delete-twice": failsSecondDelete(),
  "push.no-url": swallows(CREATE, -32602),

  "webhook.delivered": deliver(() => false, IMPATIENT),
  "webhook.request": deliver((call) => Object.assign(call, { verb: "PUT" })),
  "webhook.payload": deliver((call) => Object.assign(call, { json: Object.values(call.json)[0] })),
  "webhook.credentials": deliver((call) => delete call.headers.authorization),
  "webhook.token": { on: "jsonrpc/0.3", ...deliver((call) => delete call.headers["x-a2a-notification-token"]) },
  "webhook.each": { ...onlyFirstWebhooks(2), ...IMPATIENT },
  "webhook.with-message": {
    ...request("SendMessage", ({ configuration }) => delete configuration?.taskPushNotificationConfig),
    ...IMPATIENT,
  },
  "webhook.cancel": deliver((call) => !call.text.includes("CANCELED"), IMPATIENT),
  "webhook.outlasts-turn": result(LIST, (page) => delete page.configs),
  "webhook.silent-after-delete": pretendsToDelete,
  "webhook.retried": { deliver: async (call, next) => ({ ...(await next(call)), status: 204 }), ...IMPATIENT },
};
