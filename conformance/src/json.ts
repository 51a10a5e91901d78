// Looking at JSON that nobody has vouched for.

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value if it is an object, or else an empty one. */
export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

/** The items if it is a list, each as an object. */
export function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fieldsOf) : [];
}

/** Undefined when the text is not JSON, or is nested too deep to be walked or shown. */
export function parseJson(text: string): unknown {
  try {
    // A reviver makes the parser recurse, so it overflows here rather than in whatever reads the value later.
    return JSON.parse(text, (_, value) => value);
  } catch {
    return undefined;
  }
}

/** A deep copy without the members that are undefined. */
export function compact<T>(value: T): T {
  return value === undefined ? value : JSON.parse(JSON.stringify(value));
}

/** Members whose content belongs to the application, or whose keys it chooses. */
const FREE_FORM = new Set(["metadata", "data", "params", "header", "schemes", "scopes", "securitySchemes", "security"]);

export interface Member {
  key: string;
  value: unknown;
  path: string;
}

/** Every member of a protocol object at any depth, leaving out the insides of free-form ones. */
export function* membersOf(json: unknown, parent = ""): Generator<Member> {
  if (Array.isArray(json)) {
    for (const [index, item] of json.entries()) yield* membersOf(item, `${parent}[${index}]`);
  }
  for (const [key, value] of Object.entries(fieldsOf(json))) {
    const path = parent ? `${parent}.${key}` : key;
    yield { key, value, path };
    if (!FREE_FORM.has(key)) yield* membersOf(value, path);
  }
}
