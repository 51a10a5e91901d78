// Redraws a view that changes while it is in use.
import { type Child, h } from "./dom.js";

/**
 * Like `fill`, but keeps each element whose place, tag and id are unchanged, and with it the focus, an open disclosure
 * and a click that is half done.
 */
export function patch(element: Element, ...children: Child[]): void {
  patchChildren(element, h("div", {}, children));
}

function patchChildren(element: Element, wanted: Element): void {
  const [before, after] = [[...element.childNodes], [...wanted.childNodes]];
  for (const extra of before.slice(after.length)) extra.remove();
  for (const [index, next] of after.entries()) {
    const old = before[index];
    if (!old) element.append(next);
    else if (
      old instanceof HTMLElement &&
      next instanceof HTMLElement &&
      old.tagName === next.tagName &&
      old.id === next.id
    )
      patchElement(old, next);
    else if (!old.isEqualNode(next)) old.replaceWith(next);
  }
}

function patchElement(old: HTMLElement, next: HTMLElement): void {
  // A disclosure fills this itself.
  if (next.className === "disclosed") return;
  for (const name of old.getAttributeNames())
    if (name !== "open" && !next.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of next.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  old.onclick = next.onclick;
  old.ontoggle = next.ontoggle;
  patchChildren(old, next);
}
