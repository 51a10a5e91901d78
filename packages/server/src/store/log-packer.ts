// An event is a dozen small objects around a few values, and one agent's events come in a handful of layouts. Keeping
// only the values, beside a layout that all such events share, takes a fraction of the heap.
import type { StreamResponse } from "@a2a-es/core";
import { setMember } from "@a2a-es/types";
import type { TaskHead } from "./task-store.js";

/** A value that is kept as it is, one of the head's ids, a list of one item, or an object. */
type Layout = "value" | "id" | "contextId" | { item: Layout } | { item: undefined; keys: string[]; members: Layout[] };

interface EventLayout {
  root: Layout;
  /** How many values follow it in a log. */
  width: number;
}

/** Each event's layout, followed by its values. */
export type PackedLog = readonly unknown[];

/** Past this many, an event of a new layout is kept whole. */
const MAX_LAYOUTS = 64;
const WHOLE: EventLayout = { root: "value", width: 1 };
/** Their keys are the caller's or the agent's, so their layouts would be without number. */
const FREE_FORM = new Set(["data", "metadata"]);

export class LogPacker {
  readonly #layouts: EventLayout[] = [];

  pack(head: TaskHead, events: readonly StreamResponse[]): PackedLog {
    const log: unknown[] = [];
    for (const event of events) this.#add(event, head, log);
    // A grown array has spare room, which a copy does not.
    return log.slice();
  }

  #add(event: StreamResponse, head: TaskHead, log: unknown[]): void {
    const start = log.length;
    for (const layout of this.#layouts) {
      log.push(layout);
      if (collect(layout.root, event, head, log)) return;
      while (log.length > start) log.pop();
    }
    if (this.#layouts.length === MAX_LAYOUTS) {
      log.push(WHOLE, event);
      return;
    }
    const root = layoutOf(event, head);
    const values: unknown[] = [];
    collect(root, event, head, values);
    const layout = { root, width: values.length };
    this.#layouts.push(layout);
    log.push(layout, ...values);
  }
}

/** The events from index `start` up to `end`, as `Array.prototype.slice` would give them. */
export function unpack(head: TaskHead, log: PackedLog, start: number, end: number): StreamResponse[] {
  const events: StreamResponse[] = [];
  for (let index = 0, at = 0; index < end && at < log.length; index++) {
    const { root, width } = log[at++] as EventLayout;
    if (index >= start) events.push(rebuild(root, head, { log, at }) as StreamResponse);
    at += width;
  }
  return events;
}

function layoutOf(value: unknown, head: TaskHead): Layout {
  if (value === head.id) return "id";
  if (value === head.contextId) return "contextId";
  if (Array.isArray(value)) return value.length === 1 ? { item: layoutOf(value[0], head) } : "value";
  if (typeof value !== "object" || value === null) return "value";
  const members = Object.entries(value).map(([key, member]) => (FREE_FORM.has(key) ? "value" : layoutOf(member, head)));
  return { item: undefined, keys: Object.keys(value), members };
}

/** Adds the values to `log`. False as soon as it finds that `value` has another layout. */
function collect(layout: Layout, value: unknown, head: TaskHead, log: unknown[]): boolean {
  if (typeof layout === "string") return layout === "value" ? log.push(value) > 0 : value === head[layout];
  if (layout.item) return Array.isArray(value) && value.length === 1 && collect(layout.item, value[0], head, log);
  if (typeof value !== "object" || value === null || Array.isArray(value)) return false;
  const { keys, members } = layout;
  let index = 0;
  for (const key in value) {
    if (key !== keys[index] || !collect(members[index++] as Layout, value[key as never], head, log)) return false;
  }
  return index === keys.length;
}

function rebuild(layout: Layout, head: TaskHead, cursor: { log: PackedLog; at: number }): unknown {
  if (typeof layout === "string") return layout === "value" ? cursor.log[cursor.at++] : head[layout];
  if (layout.item) return [rebuild(layout.item, head, cursor)];
  const { keys, members } = layout;
  const object = {};
  for (let index = 0; index < keys.length; index++) {
    setMember(object, keys[index] as string, rebuild(members[index] as Layout, head, cursor));
  }
  return object;
}
