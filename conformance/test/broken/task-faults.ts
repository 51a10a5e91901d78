// Faults in sending, reading, canceling and listing tasks.
import {
  errorReply,
  from,
  IMPATIENT,
  ignores,
  recodes,
  refuses,
  request,
  result,
  sentTask,
  swallows,
  textOf,
} from "./kinds.js";

const inState = (state) => (task) => Object.assign(task.status, { state: `TASK_STATE_${state}` });
const losesContent = sentTask((task) =>
  Object.assign(task, { artifacts: [{ artifactId: "a", parts: [{ text: "" }] }] }),
);
const listed = (edit) => result("ListTasks", edit);
const startsAfresh = (when) =>
  request(
    "SendMessage",
    ({ message }) => when(message) && Object.assign(message, { taskId: undefined, contextId: undefined }),
  );

function sameIdAgain() {
  let first = "";
  return sentTask((task) => {
    first ||= task.id;
    task.id = first;
  });
}

/** Pages by position, which a new task shifts. */
function pagesByOffset() {
  return {
    async call(call, next) {
      if (call.json.method !== "ListTasks") return next(call);
      const { pageToken, pageSize = 50, ...params } = call.json.params;
      const reply = await next({ ...call, json: { ...call.json, params } });
      const [start, page] = [Number(pageToken ?? 0), reply.json.result];
      page.nextPageToken = start + pageSize < page.tasks.length ? String(start + pageSize) : "";
      page.tasks = page.tasks.slice(start, start + pageSize);
      return reply;
    },
  };
}

const changesOnEachRead = () =>
  result("GetTask", (task) => Object.assign(task.status, { message: { messageId: crypto.randomUUID() } }));
const wrongFrom = (method, count, edit) => {
  const due = from(count);
  return result(method, (each) => due() && edit(each));
};

export const taskFaults = {
  "send.answers": result("SendMessage", (each) => Object.assign(each, each.task, { task: undefined })),
  "send.task": sentTask((task) => delete task.id),
  "send.blocks": sentTask(inState("WORKING")),
  "send.context": sentTask((task) => delete task.contextId),
  "send.agent-role": sentTask((task) => Object.assign(task.status, { message: task.history[0] })),
  "send.artifact-ids": sentTask((task) => task.artifacts.push(task.artifacts[0])),
  "send.history-ids": sentTask((task) => Object.assign(task.history[0], { contextId: "another" })),
  "send.same-context": request("SendMessage", ({ message }) => delete message.contextId),
  "send.new-task-id": sameIdAgain(),
  "send.own-context": request("SendMessage", ({ message }) => delete message.contextId),
  "send.no-history": ignores("SendMessage", "configuration"),
  "send.unknown-fields": refuses("SendMessage", -32602, (params) => params.fromALaterVersion),
  "send.after-end": startsAfresh(({ taskId }) => taskId),
  "send.stream-after-end": recodes("SendStreamingMessage", -32004, -32603),
  "send.direct-reply": result("SendMessage", ({ message }) => message && Object.assign(message, { role: "ROLE_USER" })),
  "send.waits": request(
    "SendMessage",
    (params, call) =>
      textOf(call) === "tck-long-running" && Object.assign(params, { configuration: { returnImmediately: true } }),
  ),
  "send.returns-at-once": { ...ignores("SendMessage", "configuration"), ...IMPATIENT },
  "send.unicode": request("SendMessage", ({ message: { parts } }) =>
    Object.assign(parts[0], { text: Buffer.from(parts[0].text).toString("latin1") }),
  ),

  "get.same-task": result("GetTask", inState("WORKING")),
  "get.artifacts": sentTask((task) => delete task.artifacts),
  "get.repeatable": changesOnEachRead(),
  "get.history-one": result("GetTask", (task) => task.history.push(task.history[0])),
  "get.history-zero": ignores("GetTask", "historyLength"),
  "get.history-omitted": result("GetTask", (task) => Object.assign(task, { history: task.history ?? [] })),
  "get.history-negative": ignores("GetTask", "historyLength"),

  "state.completed": sentTask((task, _, call) => textOf(call) === "tck-complete-task" && inState("FAILED")(task)),
  "state.input-required": result("GetTask", inState("WORKING")),
  "state.rejected": sentTask((task) => task.status.state.endsWith("REJECTED") && inState("FAILED")(task)),
  "state.failed": sentTask((task) => task.status.state.endsWith("FAILED") && inState("CANCELED")(task)),
  "state.auth-required": sentTask((task) => task.status.state.includes("AUTH") && inState("INPUT_REQUIRED")(task)),
  "artifact.text": losesContent,
  "artifact.raw": losesContent,
  "artifact.url": losesContent,
  "artifact.data": sentTask(({ artifacts }) => artifacts && Object.assign(artifacts[0].parts[0], { text: "as well" })),

  "turn.while-auth-required": refuses("SendMessage", -32004, ({ message }) => message.taskId),
  "turn.continues": startsAfresh(({ taskId }) => taskId),
  "turn.infers-context": sentTask((task, { message }) => message.taskId && Object.assign(task, { contextId: "fresh" })),
  "turn.wrong-context": request("SendMessage", ({ message }) => delete message.contextId),
  "turn.history-order": result("GetTask", (task) => task.history.reverse()),
  "turn.history-latest": {
    async call(call, next) {
      const { historyLength, ...params } = call.json.params;
      const reply = await next({ ...call, json: { ...call.json, params } });
      reply.json.result?.history?.splice(historyLength ?? 100);
      return reply;
    },
  },
  "turn.history-in-send": ignores("SendMessage", "configuration"),

  "cancel.ended": swallows("CancelTask", -32002),
  "cancel.working": result("CancelTask", inState("FAILED")),
  "cancel.stored": result("GetTask", inState("WORKING")),
  "cancel.twice": wrongFrom("CancelTask", 2, inState("WORKING")),
  "cancel.no-more-messages": startsAfresh(({ taskId }) => taskId),
  "cancel.paused": request("CancelTask", (_, call) => errorReply(call, -32603)),

  "list.answers": refuses("ListTasks", -32601),
  "list.unknown-context": listed((page) => Object.assign(page, { nextPageToken: "more" })),
  "list.context": ignores("ListTasks", "contextId"),
  "list.order": listed((page) => page.tasks.reverse()),
  "list.last-page": listed((page) => Object.assign(page, { nextPageToken: "more" })),
  "list.page-size": ignores("ListTasks", "pageSize"),
  "list.total-size": listed((page) => Object.assign(page, { totalSize: page.tasks.length })),
  "list.walk": ignores("ListTasks", "pageToken"),
  "list.status": ignores("ListTasks", "status"),
  "list.since": ignores("ListTasks", "statusTimestampAfter"),
  "list.since-precision": refuses("ListTasks", -32602, (params) => params.statusTimestampAfter?.length > 24),
  "list.no-artifacts": listed((page) => Object.assign(page.tasks[0], { artifacts: [] })),
  "list.with-artifacts": ignores("ListTasks", "includeArtifacts"),
  "list.no-history": listed((page) => Object.assign(page.tasks[0], { history: [{}] })),
  "list.stable-cursor": pagesByOffset(),
  "list.by-update": listed(({ tasks }) => tasks.length === 2 && tasks.reverse()),

  "wire.schema": sentTask((task) => delete task.artifacts[0].artifactId),
  "wire.camel-case": sentTask((task) => Object.assign(task, { context_id: task.contextId })),
  "wire.enum-names": sentTask((task) => Object.assign(task.history[0], { role: 1 })),
  "wire.timestamps": sentTask(({ status }) =>
    Object.assign(status, { timestamp: status.timestamp.replace("Z", "+00:00") }),
  ),
};
