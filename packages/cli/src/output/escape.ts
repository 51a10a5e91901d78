// Makes others' text safe to print: it cannot move the cursor, recolour the terminal or pass for a line of ours.

/** Control characters, and the overrides that show text backwards. Marks that Arabic and Hebrew need are left alone. */
const UNSAFE = /(?![\n\t])[\p{Cc}\u2028\u2029\u202d\u202e]/gu;

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Text of any number of lines. A chunk of a stream may end between the two halves of a CRLF. */
export function printable(text: string): string {
  return text.replaceAll(/\r(?=\n|$)/g, "").replaceAll(UNSAFE, escaped);
}

export function oneLine(text: string): string {
  return printable(text).replaceAll("\n", "\\n");
}

/** JSON that parses to the same value. `JSON.stringify` alone lets the C1 controls through. */
export function safeJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, undefined, indent).replaceAll(UNSAFE, escaped);
}

/** One word of a command that the user may paste into a shell. */
export function shellWord(text: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
