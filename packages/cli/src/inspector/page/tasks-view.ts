// The agent's list of tasks, together with those that this page has seen.
import { isTerminal, type ListTasksResponse, type Task, textOf } from "@a2a-es/core";
import { EMPTY_LIST_NOTE } from "../../words.js";
import { ask, errorView } from "./api.js";
import { button, byId, eachFrame, empty, fill, h, stateBadge } from "./dom.js";
import { partsView } from "./parts-view.js";
import { patch } from "./patch.js";
import type { Session } from "./session.js";
import { liveTimeline, pastTimeline } from "./timeline-view.js";

const list = byId("task-list");
const detail = byId("task-detail");
const notes = byId("task-notes");
const context = byId<HTMLInputElement>("task-context");

export class TasksView {
  readonly #listed = new Map<string, Task>();
  #selected: string | undefined;
  #nextPage = "";

  constructor(private readonly session: Session) {
    context.value = "";
    byId("task-filter").onsubmit = (event) => {
      event.preventDefault();
      void this.load();
    };
    session.addEventListener(
      "task",
      eachFrame(() => byId("tasks").hidden || this.#draw()),
    );
    fill(notes);
    this.#draw();
  }

  async load(pageToken?: string): Promise<void> {
    const contextId = context.value.trim() || undefined;
    this.#draw();
    await this.#attempt(async () => {
      const page = await this.session.call<ListTasksResponse>("listTasks", { contextId, pageToken });
      if (!pageToken) this.#listed.clear();
      for (const task of page.tasks) this.#listed.set(task.id, task);
      this.#nextPage = page.nextPageToken;
      if (this.#listed.size === 0 && !contextId)
        fill(notes, h("p", "muted", `The agent listed no tasks. ${EMPTY_LIST_NOTE}`));
    });
  }

  async #attempt(work: () => Promise<unknown>): Promise<void> {
    fill(notes);
    await work().catch((error) => this.session.ended.signal.aborted || fill(notes, errorView(error)));
    this.#draw();
  }

  /** Of the agent's word and the page's, the later. */
  #task(id: string, withArtifacts = false): Task | undefined {
    const [seen, listed] = [
      this.session.tasks.get(id)?.folder.snapshot({ artifacts: withArtifacts }),
      this.#listed.get(id),
    ];
    return seen && !(listed && timeOf(listed) > timeOf(seen)) ? seen : listed;
  }

  #draw(): void {
    if (this.session.ended.signal.aborted) return;
    const wanted = context.value.trim();
    const tasks = [...new Set([...[...this.session.tasks.keys()].reverse(), ...this.#listed.keys()])]
      .flatMap((id) => this.#task(id) ?? [])
      .filter(({ contextId }) => !wanted || contextId === wanted)
      .sort((a, b) => timeOf(b) - timeOf(a));
    patch(
      list,
      tasks.map((task) => this.#row(task)),
      this.#nextPage && button("More", () => this.load(this.#nextPage)),
    );
    const task = this.#task(this.#selected ?? "", true);
    patch(
      detail,
      task
        ? this.#detail(task)
        : empty(tasks.length > 0 ? "Choose a task" : "No tasks yet", "Its events and artifacts appear here."),
    );
  }

  #row({ id, status, history }: Task): HTMLElement {
    const select = (): Promise<void> => {
      this.#selected = id;
      this.#draw();
      return this.#attempt(async () => this.#listed.set(id, await this.session.call<Task>("getTask", { id })));
    };
    const time = status.timestamp && new Date(status.timestamp).toLocaleTimeString();
    return h(
      "button",
      {
        type: "button",
        id: `task:${id}`,
        className: "task",
        ariaCurrent: String(id === this.#selected),
        onclick: select,
      },
      h("strong", "clip", (history?.[0] && textOf(history[0])) || id),
      h("span", "row", stateBadge(status.state), h("span", "muted time", time)),
    );
  }

  #detail(task: Task): HTMLElement {
    const { id, contextId, status, artifacts = [] } = task;
    const { session } = this;
    const moments = session.tasks.get(id)?.timeline;
    const follow = async (): Promise<void> => {
      for await (const _ of session.recording(ask("watch", session.connection, { id }, session.ended.signal)));
    };
    const action = (label: string, work: () => Promise<unknown>): HTMLElement =>
      Object.assign(
        button(label, () => this.#attempt(work), "small"),
        { id: `task-${label}` },
      );
    return h(
      "div",
      { className: "stack", id: `detail:${id}` },
      h(
        "div",
        "row",
        h("code", "grow", id),
        stateBadge(status.state),
        !isTerminal(status.state) && [
          Object.assign(action("Follow", follow), { disabled: session.streaming.has(id) }),
          action("Cancel task", () => session.cancel(id)),
        ],
      ),
      contextId && h("p", "muted", "Context ", h("code", {}, contextId)),
      h("section", {}, h("h3", {}, "Timeline"), moments ? liveTimeline(moments) : pastTimeline(task)),
      artifacts.map(({ name, parts }) =>
        h("section", {}, h("h3", {}, name || "Artifact"), h("div", "panel", partsView(parts, true))),
      ),
    );
  }
}

function timeOf({ status }: Task): number {
  return Date.parse(status.timestamp ?? "") || 0;
}
