// Faults that JSON-RPC has and REST does not, which only a comparison can see.
import { eachEvent, error, losesEnd, refuses, request, result, sentTask } from "./kinds.js";

/** The check runs from `on`, and the fault is always in JSON-RPC. */
const fromRest = (fault) => ({ on: "rest/1.0", bindings: ["jsonrpc", "rest"], ...fault });
const firstPart = (edit) => sentTask(({ artifacts }) => artifacts && edit(artifacts[0].parts[0]));
const losesLastWord = sentTask(({ status }) => delete status.message);

const faults = {
  "across.get": result("GetTask", (task) => delete task.history),
  "across.list": result("ListTasks", ({ tasks }) => tasks.reverse()),
  "across.webhook": refuses("GetTaskPushNotificationConfig", -32001),
  "across.errors": error("CancelTask", (each) => Object.assign(each, { code: -32603 })),
  "across.auth": request("GetTask", (_, call) => Object.assign(call.headers, call.own)),
  "across.completed": losesLastWord,
  "across.rejected": losesLastWord,
  "across.dialogue": sentTask((task) => task.history.splice(1, 1)),
  "across.direct-reply": result("SendMessage", ({ message }) => message && delete message.contextId),
  "across.file": firstPart((part) => delete part.filename),
  "across.file-url": firstPart((part) => delete part.mediaType),
  "across.data": firstPart(({ data }) => Object.assign(data, { count: String(data.count) })),
  "across.parts": request("SendMessage", ({ message }) => delete message.parts[2]?.data.none),
  "across.stream": eachEvent("SendStreamingMessage", (event) => event.artifactUpdate && []),
  "across.continue": request("SendMessage", ({ message }) => delete message.taskId),
  "across.cancel": refuses("CancelTask", -32001),
  "across.watch": losesEnd("SubscribeToTask"),
};

export const acrossFaults = Object.fromEntries(Object.entries(faults).map(([id, fault]) => [id, fromRest(fault)]));
