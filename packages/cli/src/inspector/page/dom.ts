// Builds elements. A string always becomes text, so nothing that an agent sends can become markup.
import type { TaskState } from "@a2a-es/core";
import { stateName } from "../../words.js";

export type Child = Node | string | false | null | undefined | Child[];
export type Tone = "good" | "warn" | "bad" | "busy" | "plain";

type Tag = keyof HTMLElementTagNameMap;

function nodes(children: Child[]): (Node | string)[] {
  return children.flatMap((child) => (Array.isArray(child) ? nodes(child) : child || []));
}

/** `properties` may be just the class. */
export function h<Name extends Tag>(
  tag: Name,
  properties: string | Partial<HTMLElementTagNameMap[Name]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Name] {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  for (const node of nodes(children)) element.append(node);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren();
  for (const node of nodes(children)) element.append(node);
}

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

export function button(label: string, onclick: () => unknown, className = ""): HTMLButtonElement {
  return h("button", { type: "button", className, onclick }, label);
}

export function badge(text: string, tone: Tone = "plain"): HTMLElement {
  return h("span", `badge ${tone}`, text);
}

const TONES: Record<string, Tone> = {
  completed: "good",
  failed: "bad",
  rejected: "bad",
  submitted: "busy",
  working: "busy",
};

export function toneOf(state: TaskState): Tone {
  return TONES[stateName(state)] ?? (state.endsWith("_REQUIRED") ? "warn" : "plain");
}

export function stateBadge(state: TaskState): HTMLElement {
  return badge(stateName(state), toneOf(state));
}

/** Only a web address becomes a link. */
export function link(url: string, text = url): HTMLElement {
  if (!/^https?:\/\//i.test(url)) return h("span", {}, text);
  return h("a", { href: url, target: "_blank", rel: "noreferrer noopener" }, text);
}

/** A disclosure whose content is built when it is opened. */
export function disclosure(className: string, summary: Child, content: () => Child): HTMLDetailsElement {
  const ontoggle = ({ target }: Event): void => {
    const details = target as HTMLDetailsElement;
    if (details.open) fill(details.lastElementChild as Element, content());
  };
  return h("details", { className, ontoggle }, h("summary", {}, summary), h("div", "disclosed"));
}

export function empty(title: string, ...text: Child[]): HTMLElement {
  return h("div", "empty", h("strong", {}, title), h("p", {}, text));
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Runs `draw` at most once a frame, however fast events come. */
export function eachFrame(draw: () => void): () => void {
  let isDue = false;
  return () => {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      draw();
    });
  };
}
