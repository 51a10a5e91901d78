// Keeps a server's text as text, in a terminal, a page or XML.

/** Spells out escape sequences, characters that reorder a line, and ones that XML forbids. */
function printable(text: string): string {
  return text.replaceAll(
    /(?![\n\t\u200d])[\p{Cc}\p{Cf}\p{Cs}\u2028\u2029\ufffe\uffff]/gu,
    (char) => `\\u${char.codePointAt(0)?.toString(16).padStart(4, "0")}`,
  );
}

/** A line break could otherwise forge a line of the report, or a command to a CI runner. */
export function oneLine(text: string): string {
  return printable(text).replaceAll("\n", "\\n");
}

export function escapeMarkup(text: string): string {
  return printable(text).replaceAll(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}
