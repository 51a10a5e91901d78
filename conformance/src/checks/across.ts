// Interfaces against each other (section 5.1): the same request has the same result, and a task is one task on all.
import { randomUUID } from "node:crypto";
import type { Task } from "@a2a-es/types";
import { cannotTest, demand, demandEqual, notApplicable, Violation } from "../outcomes.js";
import type { EventStream } from "../run/event-stream.js";
import { artifactsAfter, lastState, stateIn } from "../run/events.js";
import type { Tester } from "../run/tester.js";
import { describeOutcome, type ErrorName } from "../wire/errors.js";
import { check, type InterfaceCheck } from "./check.js";
import { idsOf, listed } from "./list.js";
import { peers, secured, streaming } from "./needs.js";
import { differenceBetween, normalise, withoutLateFields } from "./normalise.js";
import { keyOf, registered } from "./push.js";
import { lookUp } from "./requests.js";
import { nextTurn, script, settle, startDialogue, startEndless, WHOLE_HISTORY } from "./scripts.js";
import { ended, storedTask } from "./send.js";
import { demandState } from "./shapes.js";
import { readTurn } from "./stream.js";
import { demandEndsCanceled, watch } from "./subscribe.js";

const PER_PEER = { tier: "scripted", needs: [peers], messages: (count: number) => count } as const;

/** Says which interface a failure was on. */
async function onEach(others: Tester[], act: (peer: Tester) => Promise<unknown>): Promise<void> {
  if (others.length === 0) notApplicable("there is no other interface to compare with");
  for (const peer of others) {
    await act(peer).catch((error) => {
      if (!(error instanceof Violation)) throw error;
      throw new Violation(`on ${peer.link.id}, ${error.expected}`, error.actual, error.exchange);
    });
  }
}

/** Observes on this interface and on the others given, and demands the same of each. */
async function demandAlike(t: Tester, others: Tester[], observe: (each: Tester) => Promise<unknown>): Promise<void> {
  const own = await observe(t);
  await onEach(others, async (peer) => {
    const lossy = [t, peer].some(({ link }) => link.version === "0.3" && link.binding !== "jsonrpc");
    const [left, right] = [own, await observe(peer)].map((seen) => (lossy ? withoutLateFields(seen) : seen));
    const difference = differenceBetween(left, right);
    demand(!difference, `what ${t.link.id} gives: ${difference?.path} is ${difference?.left}`, difference?.right);
  });
}

const sameVersion = (t: Tester): Tester[] => t.peers.filter(({ link }) => link.version === t.link.version);

const reads = [
  check("across.get", "A task made here reads the same on every other interface", {
    rule: "same-results",
    needs: [peers],
    given: storedTask,
    run: (t, task) =>
      demandAlike(t, t.peers, async (each) =>
        normalise(await each.getTask(ended(task).id, WHOLE_HISTORY), { keepIds: true }),
      ),
  }),
  check("across.list", "Tasks made here are listed the same on every other interface", {
    rule: "same-results",
    needs: [peers],
    given: listed,
    run: (t, { contextId }) =>
      demandAlike(t, sameVersion(t), async (each) => {
        const { tasks, totalSize } = await each.ok("listTasks", { contextId, pageSize: 2 });
        return { tasks: idsOf(tasks), totalSize };
      }),
  }),
  check("across.webhook", "A webhook registered here is found on every other interface", {
    rule: "same-operations",
    needs: [peers],
    given: registered,
    run: (t, made) =>
      onEach(t.peers, async (peer) =>
        demandEqual((await peer.ok("getTaskPushNotificationConfig", keyOf(made))).url, made.config.url, "the URL"),
      ),
  }),
  check("across.errors", "The same wrong requests get the same errors on every interface of this version", {
    rule: "same-errors",
    on: ({ version }) => version === "1.0",
    needs: [peers],
    run(t) {
      const names: ErrorName[] = ["TASK_NOT_FOUND", "INVALID_PARAMS", "UNSUPPORTED_OPERATION", "INTERNAL"];
      const nameFor = async (each: Tester, ...call: Parameters<Tester["call"]>): Promise<string> => {
        const { exchange } = await each.call(...call);
        return exchange.error ? (names.find((name) => each.endedIn(exchange, name)) ?? "another error") : "success";
      };
      return demandAlike(t, sameVersion(t), async (each) => ({
        cancelOfUnknownTask: await nameFor(each, "cancelTask", { id: randomUUID() }),
        negativePageSize: await nameFor(each, "listTasks", { pageSize: -1 }),
      }));
    },
  }),
  check("across.auth", "Every interface treats a caller without credentials alike", {
    rule: "same-auth",
    needs: [peers, secured],
    run: (t) =>
      demandAlike(t, t.peers, async (each) => ({
        admitted: each.endedIn((await lookUp(each, { as: "anonymous" })).exchange, "TASK_NOT_FOUND"),
      })),
  }),
];

/** Each interface is compared with the first of the others, which ties them all together at two runs apiece. */
function sameResult(
  name: string,
  what: string,
  { messages = 1, streamed = false },
  observe: (t: Tester) => Promise<unknown>,
): InterfaceCheck {
  return check(`across.${name}`, `${what} is the same here as on another interface, but for ids and times`, {
    rule: "same-results",
    tier: "scripted",
    needs: streamed ? [peers, streaming] : [peers],
    messages: 2 * messages,
    run: (t) => demandAlike(t, t.peers.slice(0, 1), async (each) => normalise(await observe(each))),
  });
}

const sendOf = (name: string) => (t: Tester) =>
  t.ok("sendMessage", { message: script(t, name), configuration: WHOLE_HISTORY });

async function acceptsMedia(t: Tester): Promise<Task["history"]> {
  const parts = [
    { text: "tck-complete-task", metadata: { nested: { list: [1, 2.5, "three", false] } } },
    { raw: "AAEC/v8=", filename: "bytes.txt", mediaType: "text/plain" },
    { data: { empty: {}, none: null, text: "zoë" } },
  ];
  const { value, exchange } = await t.call("sendMessage", { message: script(t, "tck-complete-task", { parts }) });
  if (t.endedIn(exchange, "CONTENT_TYPE_NOT_SUPPORTED")) cannotTest("the agent does not take files and data");
  demand(value?.task, "a task", describeOutcome(exchange));
  return (await t.getTask(value.task.id, WHOLE_HISTORY)).history;
}

const results = [
  sameResult("completed", "A completed task", {}, sendOf("tck-complete-task")),
  sameResult("rejected", "A rejected task", {}, sendOf("tck-reject-task")),
  sameResult("direct-reply", "A direct reply", {}, sendOf("tck-message-response")),
  sameResult("file", "A file artifact", {}, sendOf("tck-artifact-file")),
  sameResult("file-url", "A file artifact by URL", {}, sendOf("tck-artifact-file-url")),
  sameResult("data", "A data artifact", {}, sendOf("tck-artifact-data")),
  sameResult("parts", "A message of text, bytes and data, as the history keeps it,", {}, acceptsMedia),
  sameResult("dialogue", "A task of two turns", { messages: 2 }, async (t) =>
    t.ok("sendMessage", { message: nextTurn(t, await startDialogue(t), "done"), configuration: WHOLE_HISTORY }),
  ),
  sameResult("stream", "What a stream adds up to", { streamed: true }, async (t) => {
    const events = await readTurn(t.open("sendStreamingMessage", { message: script(t, "tck-artifact-text") }));
    // How far the task has come by its first event is a matter of timing.
    return { opensWithState: Boolean(stateIn(events[0])), artifacts: artifactsAfter(events), state: lastState(events) };
  }),
];

const handovers = [
  check("across.continue", "A task paused here is continued on each other interface", {
    ...PER_PEER,
    rule: "same-operations",
    messages: (count) => 2 * count,
    run: (t) =>
      onEach(t.peers, async (peer) => {
        const task = await startDialogue(t);
        await peer.ok("sendMessage", { message: nextTurn(peer, task, "done") });
        demandState(await t.getTask(task.id), "COMPLETED");
      }),
  }),
  check("across.cancel", "A task started here is canceled on each other interface", {
    ...PER_PEER,
    rule: "same-operations",
    run: (t) =>
      onEach(t.peers, async (peer) => {
        const { id } = await startEndless(t);
        await peer.ok("cancelTask", { id });
        demandState(await settle(t, id), "CANCELED");
      }),
  }),
  check("across.watch", "A task started here is watched to its end on every other interface at once", {
    ...PER_PEER,
    rule: "same-operations",
    needs: [peers, streaming],
    messages: 1,
    async run(t) {
      const { id } = await startEndless(t);
      const others = t.peers;
      const streams = new Map<Tester, EventStream>();
      await onEach(others, async (peer) => streams.set(peer, await watch(peer, id)));
      await t.ok("cancelTask", { id });
      await onEach(others, (peer) => demandEndsCanceled(streams.get(peer) as EventStream));
    },
  }),
];

export const acrossChecks = [...reads, ...results, ...handovers];
