// Streams of scripted tasks: chunks, several watchers, and coming back after a dropped connection.
import type { StreamResponse } from "@a2a-es/types";
import { cannotTest, demand, demandEqual } from "../outcomes.js";
import type { EventStream } from "../run/event-stream.js";
import { artifactsAfter, contentOf, hasEnded, lastState, stateIn, taskIdIn } from "../run/events.js";
import type { Tester } from "../run/tester.js";
import { check } from "./check.js";
import { streaming } from "./needs.js";
import { AT_ONCE, lacks, nextTurn, play, script, settle, startDialogue, startEndless } from "./scripts.js";
import { demandState } from "./shapes.js";
import { demandAppendsFollow, readTurn } from "./stream.js";

const SUBSCRIBE_GRACE_MS = 5000;

const STREAMED = { tier: "scripted", needs: [streaming], messages: 1 } as const;

function streamOf(t: Tester, name: string, request: object = {}): EventStream {
  return t.open("sendStreamingMessage", { message: script(t, name), ...request });
}

/** A subscription that is known to be in place. */
export async function watch(t: Tester, id: string): Promise<EventStream> {
  const stream = t.open("subscribeToTask", { id });
  // 0.3 promises no first event, so waiting for one could be waiting for ever.
  await (t.link.version === "1.0" ? stream.first() : stream.begin(SUBSCRIBE_GRACE_MS));
  return stream;
}

/** Subscribes to a task that is about to end by itself. */
async function watchInTime(t: Tester, id: string): Promise<EventStream> {
  const stream = t.open("subscribeToTask", { id });
  const first = await stream.next();
  const late = first ? hasEnded(stateIn(first)) : hasEnded((await t.getTask(id)).status.state);
  return late ? cannotTest("the task ended before the suite could subscribe") : stream;
}

export async function demandEndsCanceled(stream: EventStream): Promise<void> {
  demandState(lastState(await stream.all()), "CANCELED");
}

const chunked = check(
  "stream.chunks",
  "The chunks of an artifact arrive in order, each after the one that it extends",
  {
    ...STREAMED,
    rule: "stream-order",
    async run(t): Promise<StreamResponse[]> {
      const parts = [{ text: "tck-stream-chunked" }];
      const events = await readTurn(streamOf(t, "", { message: script(t, "tck-stream-artifact-chunked", { parts }) }));
      if (events.filter(({ artifactUpdate }) => artifactUpdate).length < 2) lacks("tck-stream-chunked");
      demandAppendsFollow(events);
      return events;
    },
  },
);

const sends = [
  chunked,
  check("stream.chunks-stored", "The stored artifact is its chunks joined, none lost or doubled", {
    rule: "append",
    given: chunked,
    async run(t, events) {
      const { artifacts } = await t.getTask(taskIdIn(events[0]) ?? "");
      demandEqual(contentOf(artifacts), contentOf(artifactsAfter(events)), "the stored artifacts");
    },
  }),
  check("stream.direct-reply", "A direct reply is a stream of exactly one message", {
    ...STREAMED,
    rule: "stream-message",
    async run(t) {
      const events = await streamOf(t, "tck-message-response").all();
      demand(events.length === 1 && events[0]?.message, "one message", events);
    },
  }),
  check("stream.ignores-immediate", "A stream runs to the task's end even when the send would not wait", {
    ...STREAMED,
    rule: "send-immediate-scope",
    run: async (t) =>
      demandState(lastState(await streamOf(t, "tck-complete-task", { configuration: AT_ONCE }).all()), "COMPLETED"),
  }),
  check("stream.rejected", "A stream closes when its task is rejected", {
    ...STREAMED,
    rule: "stream-closes",
    run: async (t) => demandState(lastState(await streamOf(t, "tck-reject-task").all()), "REJECTED"),
  }),
  check("stream.live", "The first event arrives while the task is working, and a cancel ends the stream", {
    ...STREAMED,
    rule: "stream-live",
    async run(t) {
      const stream = streamOf(t, "tck-cancel");
      const id = taskIdIn(await stream.first()) ?? lacks("tck-cancel");
      if (hasEnded((await t.getTask(id)).status.state)) lacks("tck-cancel");
      await t.ok("cancelTask", { id });
      await demandEndsCanceled(stream);
    },
  }),
  check("stream.next-turn", "A streamed answer to a paused task continues that task", {
    ...STREAMED,
    rule: "multi-turn",
    messages: 2,
    async run(t) {
      const task = await startDialogue(t);
      const events = await t.open("sendStreamingMessage", { message: nextTurn(t, task, "done") }).all();
      demandEqual([...new Set(events.map(taskIdIn))], [task.id], "the tasks in the stream");
      demandState(lastState(events), "COMPLETED");
    },
  }),
  check("stream.hang-up", "A task goes on to its end after its caller hangs up", {
    ...STREAMED,
    rule: "stream-independent",
    async run(t) {
      const stream = streamOf(t, "tck-long-running");
      const id = taskIdIn(await stream.first()) ?? lacks("tck-long-running");
      stream.close();
      demandState(await settle(t, id), "COMPLETED");
    },
  }),
];

const subscriptions = [
  check("subscribe.snapshot", "A subscription begins with the task as it stands", {
    ...STREAMED,
    rule: "subscribe-snapshot",
    async run(t) {
      const { id } = await play(t, "tck-input-required");
      const first = await t.ok("subscribeToTask", { id });
      demand(first.task?.id === id, "the task", first);
      demandState(first.task, "INPUT_REQUIRED");
    },
  }),
  check("subscribe.until-end", "A subscription reports the task's end, and closes", {
    ...STREAMED,
    rule: "subscribe-updates",
    async run(t) {
      const { id } = await startEndless(t);
      const stream = await watch(t, id);
      await t.ok("cancelTask", { id });
      await demandEndsCanceled(stream);
    },
  }),
  check("subscribe.several", "Three subscribers get the same events in the same order", {
    ...STREAMED,
    rule: "stream-broadcast",
    async run(t) {
      const { id } = await play(t, "tck-long-running", { configuration: AT_ONCE });
      const streams = await Promise.all([1, 2, 3].map(() => watchInTime(t, id)));
      const all = await Promise.all(streams.map((stream) => stream.all()));
      // Each may have joined at another moment, and so have had more of the task in its snapshot.
      const shared = Math.min(...all.map(({ length }) => length)) - 1;
      const views = all.map((events) => ({
        updates: events.slice(events.length - shared),
        artifacts: contentOf(artifactsAfter(events)),
        state: lastState(events),
      }));
      for (const view of views) demandEqual(view, views[0], "what another subscriber saw");
      demandState(views[0]?.state, "COMPLETED");
    },
  }),
  check("subscribe.one-leaves", "A subscriber that leaves disturbs neither the others nor the task", {
    ...STREAMED,
    rule: "stream-independent",
    async run(t) {
      const { id } = await startEndless(t);
      const [leaving, staying] = [await watch(t, id), await watch(t, id)];
      leaving.close();
      const { status } = await t.getTask(id);
      demand(!hasEnded(status.state), "a task that is still working", status.state);
      await t.ok("cancelTask", { id });
      await demandEndsCanceled(staying);
    },
  }),
  check("subscribe.beside-sender", "The sender's stream and a subscriber's both report the end", {
    ...STREAMED,
    rule: "stream-broadcast",
    async run(t) {
      const sender = streamOf(t, "tck-cancel");
      const id = taskIdIn(await sender.first()) ?? lacks("tck-cancel");
      const subscriber = await watchInTime(t, id);
      await t.ok("cancelTask", { id });
      for (const stream of [sender, subscriber]) await demandEndsCanceled(stream);
    },
  }),
  check("subscribe.reconnect", "A caller that loses its stream and subscribes again ends up with the whole task", {
    ...STREAMED,
    rule: "subscribe-snapshot",
    async run(t) {
      const lost = streamOf(t, "tck-long-running");
      const id = taskIdIn(await lost.first()) ?? lacks("tck-long-running");
      lost.close();
      const events = await (await watchInTime(t, id)).all();
      demandState(lastState(events), "COMPLETED");
      demandEqual(contentOf(artifactsAfter(events)), contentOf((await t.getTask(id)).artifacts), "the artifacts seen");
    },
  }),
];

export const subscribeChecks = [...sends, ...subscriptions];
