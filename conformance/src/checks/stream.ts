// Streaming the user's prompt. These hold whatever the agent answers.
import type { StreamResponse } from "@a2a-es/types";
import { fieldsOf } from "../json.js";
import { cannotTest, demand, demandEqual, notApplicable } from "../outcomes.js";
import type { EventStream } from "../run/event-stream.js";
import {
  artifactsAfter,
  contentOf,
  hasEnded,
  isPaused,
  isSettled,
  lastState,
  stateIn,
  taskIdIn,
} from "../run/events.js";
import { stopIfRefused } from "../run/prompt.js";
import { type Exchange, mediaTypeOf } from "../wire/exchange.js";
import { check } from "./check.js";
import { json, streaming } from "./needs.js";
import { ended, storedTask } from "./send.js";

interface Streamed {
  events: StreamResponse[];
  exchange: Exchange;
}

/** Reads to the end, or to a pause, where a server may close the stream or keep it open. */
export async function readTurn(stream: EventStream): Promise<StreamResponse[]> {
  await stream.first();
  const paused = await stream.until((event) => isPaused(stateIn(event)));
  return paused ? stream.events : stream.all();
}

const streamed = check("stream.opens", "A streamed message gets events, and the stream ends or pauses", {
  rule: "stream-opens",
  tier: "prompted",
  needs: [streaming],
  messages: 1,
  async run(t): Promise<Streamed> {
    const stream = t.open("sendStreamingMessage", { message: t.message() });
    await stream.next();
    stopIfRefused(t, stream.exchange);
    return { events: await readTurn(stream), exchange: stream.exchange };
  },
});

function ofTask({ events }: Streamed): StreamResponse[] {
  return events[0]?.message ? cannotTest("the agent answers the prompt without a task; try another --prompt") : events;
}

function demandOwnIds(events: StreamResponse[]): void {
  const ids = events.flatMap(({ task, statusUpdate, artifactUpdate }) => {
    const update = statusUpdate ?? artifactUpdate;
    return task ? [[task.id, task.contextId]] : update ? [[update.taskId, update.contextId]] : [];
  });
  for (const each of ids) demandEqual(each, ids[0], "an event's task and context");
}

export function demandAppendsFollow(events: StreamResponse[]): void {
  const open = new Set<string>();
  for (const { task, artifactUpdate } of events) {
    for (const { artifactId } of task?.artifacts ?? []) open.add(artifactId);
    if (!artifactUpdate) continue;
    const { artifact, append, lastChunk } = artifactUpdate;
    demand(
      !append || open.has(artifact.artifactId),
      "an append to an artifact that is begun and not finished",
      artifactUpdate,
    );
    if (lastChunk) open.delete(artifact.artifactId);
    else open.add(artifact.artifactId);
  }
}

export const streamChecks = [
  streamed,
  check("stream.sse", "The stream is a 200 response of type text/event-stream", {
    rule: "sse",
    on: json,
    given: streamed,
    run: (_, { exchange: { response } }) =>
      demandEqual([response?.status, mediaTypeOf(response)], [200, "text/event-stream"], "the status and type"),
  }),
  check("stream.first-event", "The stream begins with a task or a message", {
    rule: "stream-task",
    given: streamed,
    run: (_, { events: [first] }) => demand(first?.task ?? first?.message, "a task or a message", first),
  }),
  check("stream.only-updates", "After the task come only its updates, and perhaps the task again", {
    rule: "stream-task",
    given: streamed,
    run(_, stream) {
      for (const event of ofTask(stream))
        demand(event.task ?? event.statusUpdate ?? event.artifactUpdate, "an update", event);
    },
  }),
  check("stream.event-ids", "Every event names the same task and context", {
    rule: "event-ids",
    given: streamed,
    run: (_, stream) => demandOwnIds(ofTask(stream)),
  }),
  check("stream.reaches-end", "The stream does not close while the task is still working", {
    rule: "stream-closes",
    given: streamed,
    run(_, stream) {
      const state = lastState(ofTask(stream));
      demand(isSettled(state), "a last state that ends or pauses the task", state);
    },
  }),
  check("stream.nothing-after-end", "No update follows the one that ends the task", {
    rule: "stream-order",
    given: streamed,
    run(_, stream) {
      const events = ofTask(stream);
      const end = events.findIndex((event) => hasEnded(stateIn(event)));
      const late = events.slice(end + 1).find((event) => !event.task || stateIn(event) !== stateIn(events[end]));
      demand(end < 0 || !late, "at most a last copy of the task", late);
    },
  }),
  check("stream.time-order", "The times of the statuses never go backwards", {
    rule: "stream-order",
    given: streamed,
    run(_, stream) {
      const times = ofTask(stream).flatMap(({ statusUpdate, task }) => (statusUpdate ?? task)?.status?.timestamp ?? []);
      if (times.length < 2) notApplicable("the stream has fewer than two timestamps");
      demandEqual(
        times,
        times.toSorted((a, b) => Date.parse(a) - Date.parse(b)),
        "the times",
      );
    },
  }),
  check("stream.appends", "A chunk is appended only to an artifact that is open", {
    rule: "append",
    given: streamed,
    run: (_, stream) => demandAppendsFollow(ofTask(stream)),
  }),
  check("stream.agrees-with-get", "The events add up to the task that the server keeps", {
    rule: "get-state",
    given: streamed,
    async run(t, stream) {
      const events = ofTask(stream);
      if (!hasEnded(lastState(events))) cannotTest("the prompt's task waits for more; try another --prompt");
      const { status, artifacts } = await t.getTask(taskIdIn(events[0]) ?? "");
      demandEqual(status.state, lastState(events), "the stored state");
      demandEqual(contentOf(artifacts).sort(), contentOf(artifactsAfter(events)).sort(), "the stored artifacts");
    },
  }),
  check("stream.final-flag", "Only the last status update is marked final", {
    rule: "stream-final",
    given: streamed,
    run(_, stream) {
      const updates = ofTask(stream).flatMap((event, index) => {
        const payload = fieldsOf(stream.exchange.payloads[index]);
        return event.statusUpdate
          ? { state: stateIn(event), final: fieldsOf(payload.statusUpdate ?? payload).final === true }
          : [];
      });
      // On a pause the stream may close or stay open.
      for (const { state, final } of updates)
        if (!isPaused(state)) demandEqual(final, hasEnded(state), `final on ${state}`);
    },
  }),
  check("subscribe.ended", "Subscribing to a task that has ended is refused", {
    rule: "subscribe-ended",
    needs: [streaming],
    given: storedTask,
    run: (t, task) => t.refused("UNSUPPORTED_OPERATION", "subscribeToTask", { id: ended(task).id }),
  }),
];
