import { invalidParams } from "@a2a-es/core";

const VARIABLE = /\{(\w+)(?:=([^}]+))?\}/g;

/** A `google.api.http` path template, such as `/tasks/{id}:cancel` or `/v1/{name=tasks/*}`. */
export class PathTemplate {
  readonly variables: string[];
  /** The template with `*` for each variable segment: templates of one shape match the same paths. */
  readonly shape: string;
  readonly #pattern: RegExp;

  constructor(readonly template: string) {
    this.variables = [...template.matchAll(VARIABLE)].map(([, name]) => name as string);
    this.shape = template.replace(VARIABLE, (_, _name, segments = "*") => segments);
    const source = template
      .replaceAll(".", "\\.")
      .replace(VARIABLE, (_, _name, segments = "*") => `(${segments.replaceAll("*", "[^/]+")})`);
    this.#pattern = new RegExp(`^${source}$`);
  }

  test(path: string): boolean {
    return this.#pattern.test(path);
  }

  /** The variables of a path that passes `test`. */
  read(path: string): [name: string, value: string][] {
    const match = this.#pattern.exec(path) as RegExpExecArray;
    return this.variables.map((name, index) => {
      try {
        return [name, decodeURIComponent(match[index + 1] as string)];
      } catch {
        throw invalidParams(name, "expected percent-encoded UTF-8 in the path");
      }
    });
  }

  write(values: Record<string, unknown>): string {
    return this.template.replace(VARIABLE, (_, name: string, segments?: string) => {
      const value = String(values[name]);
      return (segments ? value.split("/") : [value]).map((segment) => encodeSegment(name, segment)).join("/");
    });
  }
}

function encodeSegment(name: string, segment: string): string {
  // URL parsers resolve these two, encoded or not, which would send the call to another resource.
  if (segment === "." || segment === "..") throw invalidParams(name, `"${segment}" cannot be put in a URL's path`);
  return encodeURIComponent(segment);
}
