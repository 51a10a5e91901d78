import type { Scope, TaskHead, TaskQuery } from "./task-store.js";
import { Timeline } from "./timeline.js";

interface Listed {
  head: TaskHead;
}

interface ScopeIndex<Entry extends Listed> {
  all: Timeline<Entry>;
  /** Most contexts hold one task, which stands for itself until a second joins it. */
  contexts: Map<string, Timeline<Entry> | Entry>;
}

/** Finds the tasks of one caller, or of one of its contexts, in list order. */
export class TaskIndex<Entry extends Listed> {
  readonly #scopes = new Map<string, ScopeIndex<Entry>>();

  add(entry: Entry): void {
    const { contextId } = entry.head;
    const scope = this.#scopes.get(keyOf(entry.head));
    if (!scope) {
      this.#scopes.set(keyOf(entry.head), { all: new Timeline(entry), contexts: new Map([[contextId, entry]]) });
      return;
    }
    scope.all.add(entry);
    const others = scope.contexts.get(contextId);
    const timeline = others && asTimeline(others);
    timeline?.add(entry);
    scope.contexts.set(contextId, timeline ?? entry);
  }

  /** Gives an entry its new head, and its new place if the status has changed. */
  update(entry: Entry, head: TaskHead): void {
    if (head.updatedAt === entry.head.updatedAt && head.state === entry.head.state) {
      entry.head = head;
      return;
    }
    const { all, contexts } = this.#scopes.get(keyOf(head)) as ScopeIndex<Entry>;
    const context = contexts.get(head.contextId);
    const timelines = context instanceof Timeline ? [all, context] : [all];
    for (const timeline of timelines) timeline.remove(entry);
    entry.head = head;
    for (const timeline of timelines) timeline.add(entry);
  }

  removeAll(entries: ReadonlySet<Entry>): void {
    const swept = new Set<Timeline<Entry>>();
    const isEmptied = (timeline: Timeline<Entry>): boolean => {
      if (!swept.has(timeline)) timeline.removeAll(entries);
      swept.add(timeline);
      return timeline.size === 0;
    };
    for (const { head } of entries) {
      const scope = this.#scopes.get(keyOf(head));
      const context = scope?.contexts.get(head.contextId);
      if (!(context instanceof Timeline) || isEmptied(context)) scope?.contexts.delete(head.contextId);
      if (scope && isEmptied(scope.all)) this.#scopes.delete(keyOf(head));
    }
  }

  page(query: TaskQuery): ReturnType<Timeline<Entry>["page"]> {
    const scope = this.#scopes.get(keyOf(query));
    const found = query.contextId === undefined ? scope?.all : scope?.contexts.get(query.contextId);
    return found ? asTimeline(found).page(query) : { entries: [], total: 0, more: false };
  }
}

function asTimeline<Entry extends Listed>(found: Timeline<Entry> | Entry): Timeline<Entry> {
  return found instanceof Timeline ? found : new Timeline(found);
}

function keyOf({ tenant, owner }: Scope): string {
  return tenant === "" && owner === "" ? "" : `${tenant.length}:${tenant}${owner}`;
}
