import { type Child, h } from "./dom.js";

/** Past this, colouring costs more than it gives. */
const LONGEST_COLOURED = 30_000;

const TOKEN = /("[^"\\\n]*(?:\\.[^"\\\n]*)*")(\s*:)?|(?<![\w.-])(?:true|false|null|-?\d[\d.eE+-]*)(?![\w-])/g;

/** Text that is mostly JSON, coloured. */
export function codeView(text: string): HTMLElement {
  const pieces: Child[] = [];
  let end = 0;
  for (const match of text.slice(0, LONGEST_COLOURED).matchAll(TOKEN)) {
    const [whole, string, colon] = match;
    pieces.push(
      text.slice(end, match.index),
      h("span", colon ? "key" : string ? "string" : "literal", string ?? whole),
      colon,
    );
    end = match.index + whole.length;
  }
  return h("pre", { className: "code", tabIndex: 0 }, pieces, text.slice(end));
}

export function jsonView(value: unknown): HTMLElement {
  return codeView(JSON.stringify(value, undefined, 2));
}
