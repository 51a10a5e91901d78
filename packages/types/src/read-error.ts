/** Thrown by a reader. Its message gives the field's path and what was expected there. */
export class ReadError extends Error {
  override readonly name = "ReadError";
  /** Such as `message.parts[0].raw`; empty for the input as a whole. */
  path = "";

  constructor(readonly problem: string) {
    super(problem);
  }

  /** Records that the fault lies under `step`. Paths are built while unwinding, so valid input pays nothing. */
  under(step: string | number): this {
    const head = typeof step === "number" ? `[${step}]` : step;
    this.path = this.path === "" || this.path.startsWith("[") ? head + this.path : `${head}.${this.path}`;
    this.message = `${this.path}: ${this.problem}`;
    return this;
  }
}

/** The error for `input` where `expected` should be. Strings are quoted only on request, as they may be secrets. */
export function unexpected(expected: string, input: unknown, quote = false): ReadError {
  return new ReadError(`expected ${expected}, got ${describe(input, quote)}`);
}

export function rethrowUnder(error: unknown, step: string | number): never {
  throw error instanceof ReadError ? error.under(step) : error;
}

/** Text from the other side, cut short and escaped, to go into a message. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}

function describe(input: unknown, quote: boolean): string {
  if (typeof input === "string") return quote ? quoted(input) : "a string";
  if (Array.isArray(input)) return "an array";
  if (typeof input === "object" && input !== null) return "an object";
  return typeof input === "function" || typeof input === "bigint" ? `a ${typeof input}` : String(input);
}
