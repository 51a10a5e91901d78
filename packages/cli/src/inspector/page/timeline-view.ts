import { type Task, type TaskStatus, textOf } from "@a2a-es/core";
import { stateName } from "../../words.js";
import { type Child, counted, disclosure, h, type Tone, toneOf } from "./dom.js";
import { jsonView } from "./json-view.js";
import type { Moment } from "./session.js";

const MAX_MOMENTS = 500;

interface Entry {
  title: string;
  note?: string;
  tone: Tone;
  when?: string;
  json: unknown;
}

function statusEntry({ state, message }: TaskStatus): Omit<Entry, "json"> {
  return { title: stateName(state), note: message && textOf(message), tone: toneOf(state) };
}

/** The events as this page saw them arrive. */
export function liveTimeline(moments: Moment[]): Child {
  const start = moments[0]?.at ?? 0;
  const entries = moments.slice(-MAX_MOMENTS).map(({ at, event, chunks }): Entry => {
    const common = { when: `+${((at - start) / 1000).toFixed(2)} s`, json: event };
    const status = (event.task ?? event.statusUpdate)?.status;
    if (status) return { ...statusEntry(status), ...common };
    const note = [event.artifactUpdate?.artifact.name, counted(chunks, "chunk")].filter(Boolean).join(", ");
    return { title: "artifact", note, tone: "plain", ...common };
  });
  const hidden = moments.length - entries.length;
  return [hidden > 0 && h("p", "muted", `${counted(hidden, "earlier event")} not shown`), timeline(entries)];
}

/** The protocol has no way to ask for past events, so another's task is told from its history and its state. */
export function pastTimeline({ history = [], artifacts = [], status }: Task): Child {
  return timeline([
    ...history.map(
      (message): Entry => ({
        title: message.role === "ROLE_USER" ? "user" : "agent",
        note: textOf(message),
        tone: "plain",
        json: message,
      }),
    ),
    ...artifacts.map((artifact): Entry => ({ title: "artifact", note: artifact.name, tone: "plain", json: artifact })),
    { ...statusEntry(status), when: status.timestamp && new Date(status.timestamp).toLocaleString(), json: status },
  ]);
}

function timeline(entries: Entry[]): HTMLElement {
  const items = entries.map(({ title, note, tone, when, json }) => {
    const summary = h(
      "span",
      "row",
      h("strong", {}, title),
      h("span", "muted grow clip", note),
      h("span", "muted time", when),
    );
    return h(
      "li",
      tone,
      disclosure("", summary, () => jsonView(json)),
    );
  });
  return h("ol", "timeline", items);
}
