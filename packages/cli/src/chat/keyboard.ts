import { createInterface, type Interface } from "node:readline";
import { Writable } from "node:stream";

/** A paste arrives at once; no one types a whole line this quickly. */
const PASTE_MS = 15;

/** Lines from the terminal, with editing and history. What is typed while the agent speaks waits, unseen. */
export class Keyboard {
  /** Told of Ctrl-C, unless that only cleared a half-typed line. */
  onInterrupt: () => void = () => {};
  readonly #readline: Interface;
  readonly #lines: string[] = [];
  #wake: (() => void) | undefined;
  #closed = false;

  constructor(completions: string[]) {
    const output = new Writable({
      write: (chunk, _, done) => {
        if (this.#wake) process.stdout.write(chunk);
        done();
      },
    });
    Object.defineProperty(output, "columns", { get: () => process.stdout.columns });
    const completer = (line: string) => [line ? completions.filter((each) => each.startsWith(line)) : [], line];
    this.#readline = createInterface({ input: process.stdin, output, terminal: true, completer });

    let pause: NodeJS.Timeout | undefined;
    this.#readline.on("line", (line) => {
      this.#lines.push(line);
      clearTimeout(pause);
      // The last line of a paste has no line break, so the message waits for the user's Enter.
      pause = setTimeout(() => this.#readline.line === "" && this.#wake?.(), PASTE_MS);
    });
    this.#readline.on("SIGINT", () => {
      const wasTyping = this.#wake && (this.#readline.line !== "" || this.#lines.length > 0);
      this.#lines.length = 0;
      this.#readline.write(null, { ctrl: true, name: "e" });
      this.#readline.write(null, { ctrl: true, name: "u" });
      if (!wasTyping) this.onInterrupt();
    });
    this.#readline.on("close", () => {
      this.#closed = true;
      if (this.#wake) this.abandon();
    });
  }

  /** Gives what was typed or pasted: empty after `abandon`, and undefined once the user has left. */
  async ask(prompt: string): Promise<string | undefined> {
    if (this.#closed) return undefined;
    if (this.#lines.length > 0) process.stdout.write(`${prompt}${this.#lines.join("\n")}\n`);
    else {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        this.#readline.setPrompt(prompt);
        this.#readline.prompt(true);
      });
      this.#wake = undefined;
    }
    return this.#closed && this.#lines.length === 0 ? undefined : this.#lines.splice(0).join("\n");
  }

  /** Ends the question that is being asked. */
  abandon(): void {
    process.stdout.write("\n");
    this.#wake?.();
  }

  close(): void {
    this.#readline.close();
  }
}
