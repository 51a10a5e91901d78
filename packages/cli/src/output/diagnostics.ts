// Everything that goes to standard error.
import { printable } from "./escape.js";
import { Secrets } from "./secrets.js";

/** Those of this process's command line. */
export const secrets = new Secrets();

export function say(label: "error" | "warning" | "hint" | "note" | "debug", text: string): void {
  process.stderr.write(`${label}: ${printable(secrets.redact(text)).replaceAll("\n", "\n  ")}\n`);
}
