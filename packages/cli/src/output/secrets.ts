/** Anything shorter would be found inside ordinary words. Headers are hidden by name, whatever their length. */
const SHORTEST_SECRET = 4;

export const REDACTED = "[redacted]";

/** The credentials in use, to be kept out of logs and errors. */
export class Secrets {
  readonly #forms = new Set<string>();

  add(...values: (string | undefined)[]): void {
    for (const value of values) {
      if (!value || value.length < SHORTEST_SECRET) continue;
      const inQuery = new URLSearchParams({ "": value }).toString().slice(1);
      for (const form of [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value), inQuery])
        this.#forms.add(form);
    }
  }

  redact(text: string): string {
    const longestFirst = [...this.#forms].sort((a, b) => b.length - a.length);
    return longestFirst.reduce((clean, form) => clean.replaceAll(form, REDACTED), text);
  }
}
