// The terminal during a chat: the agent's words as they come, and below them one line that shows its progress.
import { stripVTControlCharacters, styleText } from "node:util";
import { oneLine, printable } from "../output/escape.js";

export type Style = Parameters<typeof styleText>[0];

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const CLEAR_LINE = "\r\x1b[K";
/** A status that is too long for the line is cut, not wrapped, so that clearing one line removes it. */
const unwrapped = (text: string): string => `\x1b[?7l${text}\x1b[?7h`;

export function paint(style: Style, text: string): string {
  const styled = styleText(style, text);
  return process.stdout.hasColors() ? styled : stripVTControlCharacters(styled);
}

export class Screen {
  #atLineStart = true;
  #status = "";
  #statusShown = false;
  #timer: NodeJS.Timeout | undefined;

  /** Adds to the current line. */
  write(text: string, style?: Style): void {
    const clean = printable(text);
    if (clean === "") return;
    this.#hideStatus();
    process.stdout.write(style ? paint(style, clean) : clean);
    this.#atLineStart = clean.endsWith("\n");
  }

  line(text: string, style?: Style): void {
    this.endLine();
    this.write(`${text}\n`, style);
  }

  endLine(): void {
    if (!this.#atLineStart) this.write("\n");
  }

  /** Shows that something is going on, until `idle`. */
  busy(status: string): void {
    this.#status = oneLine(status);
    const since = performance.now();
    this.#timer ??= setInterval(() => this.#showStatus(performance.now() - since), 80);
  }

  idle(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#hideStatus();
    this.endLine();
  }

  #showStatus(elapsed: number): void {
    // Half a line of the agent's is progress enough.
    if (!this.#atLineStart) return;
    const frame = SPINNER[Math.floor(elapsed / 80) % SPINNER.length];
    const text = `${frame} ${this.#status} · ${Math.floor(elapsed / 1000)}s · Ctrl-C cancels`;
    process.stdout.write(CLEAR_LINE + unwrapped(paint("dim", text)));
    this.#statusShown = true;
  }

  #hideStatus(): void {
    if (this.#statusShown) process.stdout.write(CLEAR_LINE);
    this.#statusShown = false;
  }
}
