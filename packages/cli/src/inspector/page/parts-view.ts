import { bytesOf, type Part } from "@a2a-es/core";
import { fileSummary } from "../../words.js";
import { button, h, link } from "./dom.js";
import { jsonView } from "./json-view.js";

/** Adds parts to an element. With `flow`, text continues the text before it, as an artifact's chunks do. */
export function appendParts(element: HTMLElement, parts: Part[], flow: boolean): HTMLElement {
  for (const part of parts) {
    const last = element.lastElementChild;
    if (flow && part.text !== undefined && last?.className === "text") last.append(part.text);
    else element.append(partView(part));
  }
  return element;
}

export function partsView(parts: Part[], flow = false): HTMLElement {
  return appendParts(h("div", "parts"), parts, flow);
}

function partView(part: Part): HTMLElement {
  if (part.text !== undefined) return h("div", { className: "text", dir: "auto" }, part.text);
  if (part.data !== undefined) return jsonView(part.data);
  // A file at a URL is not loaded, which would tell its host of the user, and could reach the user's own network.
  const action = part.url === undefined ? button("Save", () => save(part), "small") : link(part.url, "Open");
  const [type] = /^image\/[\w.+-]+/i.exec(part.mediaType ?? "") ?? [];
  const image =
    type && part.raw && h("img", { src: `data:${type};base64,${part.raw}`, alt: part.filename ?? "An image" });
  return h("figure", "file", image, h("figcaption", {}, h("span", {}, fileSummary(part)), action));
}

function save(part: Part): void {
  // Under its own type, an HTML or SVG file could be opened as a page of this origin.
  const href = URL.createObjectURL(new Blob([bytesOf(part) as BlobPart], { type: "application/octet-stream" }));
  h("a", { href, download: part.filename || "file" }).click();
  URL.revokeObjectURL(href);
}
