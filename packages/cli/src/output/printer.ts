// Standard output: JSON, or the fields and blocks of section 11.2 of the A2A CLI specification.
import type { OutputFlags } from "../commands/shared.js";
import { oneLine, printable, safeJson } from "./escape.js";

export class Printer {
  /** The label of the block that is still taking text. */
  #open: string | undefined;
  #atLineStart = true;

  constructor(
    readonly flags: OutputFlags,
    private readonly write: (text: string) => void = (text) => process.stdout.write(text),
  ) {}

  /** Prints `json`, or has `asText` print it. */
  result(json: unknown, asText: () => void): void {
    if (this.flags.output === "json") this.write(`${safeJson(json, this.flags.stream ? undefined : 2)}\n`);
    else asText();
  }

  /** A field without a value is left out. */
  field(label: string, value: string | number | undefined): void {
    if (value === undefined || value === "") return;
    this.close();
    this.write(`${label}: ${oneLine(String(value))}\n`);
  }

  /** A field that only --verbose shows. */
  detail(label: string, value: string | object | undefined): void {
    if (this.flags.verbose) this.field(label, typeof value === "object" ? safeJson(value) : value);
  }

  /**
   * Adds to the open block with this label, or opens one. Every line is indented, so that the agent's text can neither
   * end the block with a blank line nor pass for a field.
   */
  block(label: string, text: string): void {
    if (this.#open !== label) {
      this.close();
      this.write(`${label}:\n`);
      this.#open = label;
    }
    const clean = printable(text);
    if (clean === "") return;
    this.write((this.#atLineStart ? "  " : "") + clean.replaceAll(/\n(?!$)/g, "\n  "));
    this.#atLineStart = clean.endsWith("\n");
  }

  /** Ends the open block, if there is one. */
  close(): void {
    if (this.#open !== undefined) this.write(this.#atLineStart ? "\n" : "\n\n");
    this.#open = undefined;
    this.#atLineStart = true;
  }

  /** Sets the items of a list apart. */
  gap(): void {
    if (this.#open === undefined) this.write("\n");
    this.close();
  }
}
