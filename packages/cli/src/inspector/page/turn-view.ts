// The agent's side of one turn of the chat, drawn as its events come.
import {
  type Artifact,
  isInterrupted,
  isSettled,
  type StreamResponse,
  type Task,
  type TaskStatus,
  textOf,
} from "@a2a-es/core";
import type { Update } from "../protocol.js";
import { badge, fill, h, stateBadge } from "./dom.js";
import { appendParts, partsView } from "./parts-view.js";

export class TurnView {
  readonly #body = h("div", "bubble");
  readonly #state = h("span", "row", badge("sending", "busy"));
  readonly #route = h("span", "muted");
  readonly #artifacts = new Map<string, HTMLElement>();
  readonly #messages = new Set<string>();
  readonly element = h("article", "turn agent", this.#body, h("footer", "row", this.#state, this.#route));

  /** `earlier` is the paused task that the turn continues, whose content is on the page already. */
  constructor(private readonly earlier?: Task) {
    if (earlier?.status.message) this.#messages.add(earlier.status.message.messageId);
  }

  update({ event, interface: { protocolBinding, protocolVersion } }: Update): void {
    this.#route.textContent = `${protocolBinding} ${protocolVersion}`;
    this.#show(event);
  }

  status({ state, message }: TaskStatus): void {
    fill(this.#state, stateBadge(state), message && !isSettled(state) && h("span", "muted", textOf(message)));
    if (!message || !isSettled(state) || this.#messages.has(message.messageId)) return;
    this.#messages.add(message.messageId);
    this.#body.append(h("div", isInterrupted(state) ? "question" : "", partsView(message.parts)));
  }

  /** For a turn that ends without the agent's word. */
  end(label: string, explanation?: HTMLElement): void {
    fill(this.#state, badge(label));
    if (explanation) this.#body.after(explanation);
  }

  #show({ task, message, statusUpdate, artifactUpdate }: StreamResponse): void {
    if (message) {
      this.#body.append(partsView(message.parts));
      fill(this.#state, badge("direct reply", "good"));
    } else if (task) {
      const known = new Set(this.earlier?.artifacts?.map((each) => JSON.stringify(each)));
      for (const artifact of task.artifacts ?? [])
        if (!known.has(JSON.stringify(artifact))) this.#artifact(artifact, false);
      this.status(task.status);
    } else if (statusUpdate) this.status(statusUpdate.status);
    else this.#artifact(artifactUpdate.artifact, artifactUpdate.append === true);
  }

  #artifact({ artifactId, name, parts }: Artifact, append: boolean): void {
    const element = this.#artifacts.get(artifactId) ?? this.#body.appendChild(h("div", "parts"));
    this.#artifacts.set(artifactId, element);
    if (!append) fill(element, name && h("h4", {}, name));
    appendParts(element, parts, true);
  }
}
