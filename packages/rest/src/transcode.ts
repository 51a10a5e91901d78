// A request's fields, from and to the path, the query and the body (google.api.http, and section 11.5).
import { type HttpRule, invalidParams, type QueryField } from "@a2a-es/core";
import { isObject, type Operation, quoted } from "@a2a-es/core/binding";
import type { PathTemplate } from "./path-template.js";
import type { RestRoute } from "./router.js";

type Json = Record<string, unknown>;

/** Gathers a request's fields for its reader. */
export function fromHttp(
  { operation, rule, path }: RestRoute,
  url: { path: string; query: string },
  body: unknown,
): unknown {
  const fields = rule.body === "*" ? body : rule.body ? { [rule.body]: body } : {};
  if (!isObject(fields)) return fields;
  if (url.query !== "" && rule.body !== "*") {
    const plain = new URLSearchParams(url.query);
    for (const field of operation.query) {
      const query = field.list ? splitAtCommas(url.query) : plain;
      const values = [...query.getAll(field.name), ...(field.alias ? query.getAll(field.alias) : [])];
      fields[field.name] = fromQuery(field, values);
    }
  }
  if (path.variables.length === 0) return fields;
  for (const [name, value] of path.read(url.path)) {
    const alias = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    const other = fields[name] || fields[alias];
    if (other && other !== value)
      throw invalidParams(name, `the path says ${quoted(value)}, but the request says otherwise`);
    fields[alias] = undefined;
    fields[name] = value;
  }
  return fields;
}

function fromQuery({ name, type, list }: QueryField, values: string[]): unknown {
  const convert = (text: string): unknown => {
    if (type === "bool" && /^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
    return type === "enum" && /^\d+$/.test(text) ? Number(text) : text;
  };
  if (list) return values.map(convert);
  if (new Set(values).size > 1) throw invalidParams(name, "expected one value, got several");
  // `?status=` is how a form says "any". Only a string can be empty.
  return values[0] === undefined || (values[0] === "" && type !== "string") ? undefined : convert(values[0]);
}

/** `tag=a,b` as `tag=a&tag=b`. It is done before decoding, so that `%2C` stays part of its item. */
function splitAtCommas(query: string): URLSearchParams {
  return new URLSearchParams(
    query.replace(
      /([^&=]+=)([^&]*)/g,
      (_, name: string, items: string) => name + items.replaceAll(",", () => `&${name}`),
    ),
  );
}

/** Spreads a request's fields over a rule's path, query and body. */
export function toHttp(
  operation: Operation,
  rule: HttpRule,
  path: PathTemplate,
  request: Json,
): { target: string; body?: string } {
  const rest = { ...request };
  for (const name of path.variables) rest[name] = undefined;
  const target = path.write(request);
  if (rule.body === "*") return { target, body: JSON.stringify(rest) };
  const query = operation.query
    .flatMap(({ name }) => [rest[name] ?? []].flat().map((value) => `${name}=${encodeURIComponent(String(value))}`))
    .join("&");
  return { target: query ? `${target}?${query}` : target, body: rule.body && JSON.stringify(rest[rule.body] ?? {}) };
}
