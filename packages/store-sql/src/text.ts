// JSON allows text that a database column does not: NUL, and halves of surrogate pairs.
import { hash } from "node:crypto";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to be escaped
const UNSAFE = /[\x00\x01\x7f-\uffff]/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the escapes
const ESCAPED = /[\x01\x7f]([0-9a-f]{4})/g;
/** PostgreSQL refuses an index entry of more than about 2,700 bytes. */
const LONGEST_INDEXED = 256;

/** Any text as ASCII without NUL, which sorts by bytes as the text does by JavaScript's `<`. */
export function toColumn(text: string): string {
  return text.replace(UNSAFE, (unit) => {
    const code = unit.charCodeAt(0);
    return (code <= 1 ? "\x01" : "\x7f") + code.toString(16).padStart(4, "0");
  });
}

export function fromColumn(column: string): string {
  return column.replace(ESCAPED, (_escape, code) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** One short value that stands for several names of any length, to look rows up by. */
export function lookupKey(...names: string[]): string {
  const json = JSON.stringify(names);
  return json.length <= LONGEST_INDEXED ? json : hash("sha256", json, "base64");
}
