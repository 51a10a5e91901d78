// What the generated readers are made of: ProtoJSON's rules for fields, lists, maps and enums.
import { quoted, ReadError, rethrowUnder, unexpected } from "./read-error.js";
import { object, setMember } from "./read-json.js";

export { unexpected } from "./read-error.js";
export * from "./read-json.js";
export * from "./read-scalars.js";

type Reader<Value> = (input: unknown) => Value;

/** Picks between a field's camelCase and snake_case spellings. */
function either(key: string, camel: unknown, snake: unknown): unknown {
  if (camel === undefined) return snake;
  if (snake === null) return camel;
  if (camel === null) return snake;
  throw new ReadError("expected one spelling of the field, got both camelCase and snake_case").under(key);
}

/** A field in which null is a value. Here and below, `snake` is what the message has under the snake_case name. */
export function nullable<Value>(
  key: string,
  camel: unknown,
  reader: Reader<Value>,
  snake?: unknown,
): Value | undefined {
  const input = snake === undefined ? camel : either(key, camel, snake);
  return input === undefined ? undefined : under(key, input, reader);
}

export function field<Value>(key: string, camel: unknown, reader: Reader<Value>, snake?: unknown): Value | undefined {
  const input = snake === undefined ? camel : either(key, camel, snake);
  return input === undefined || input === null ? undefined : under(key, input, reader);
}

function under<Value>(key: string, input: unknown, reader: Reader<Value>): Value {
  try {
    return reader(input);
  } catch (error) {
    rethrowUnder(error, key);
  }
}

/** An empty list reads as absent. */
export function list<Value>(key: string, camel: unknown, reader: Reader<Value>, snake?: unknown): Value[] | undefined {
  const input = snake === undefined ? camel : either(key, camel, snake);
  if (input === undefined || input === null) return undefined;
  if (!Array.isArray(input)) throw unexpected("an array", input).under(key);
  if (input.length === 0) return undefined;
  const out = new Array<Value>(input.length);
  let index = 0;
  try {
    for (; index < input.length; index++) out[index] = reader(input[index]);
  } catch (error) {
    rethrowUnder(error instanceof ReadError ? error.under(index) : error, key);
  }
  return out;
}

/** An empty map reads as absent. */
export function map<Value>(
  key: string,
  camel: unknown,
  reader: Reader<Value>,
  snake?: unknown,
  readKey: Reader<unknown> = String,
): Record<string, Value> | undefined {
  const readMap = (input: unknown): Record<string, Value> | undefined => {
    const entries = Object.entries(object(input));
    const out: Record<string, Value> = {};
    for (const [name, item] of entries) {
      try {
        setMember(out, String(readKey(name)), reader(item));
      } catch (error) {
        rethrowUnder(error, `[${quoted(name)}]`);
      }
    }
    return entries.length > 0 ? out : undefined;
  };
  return field(key, camel, readMap, snake);
}

export function enumeration<Name extends string>(input: unknown, numbers: Record<Name, number>): Name {
  if (typeof input === "string" && Object.hasOwn(numbers, input)) return input as Name;
  for (const name in numbers) if (numbers[name] === input) return name;
  throw unexpected(oneOfNames(numbers), input, true);
}

export function oneOfNames(numbers: Record<string, number>): string {
  const names = Object.keys(numbers).filter((name) => !name.endsWith("UNSPECIFIED"));
  return `one of ${names.join(", ")}`;
}

export function missing(key: string, expected: string): never {
  throw new ReadError(`is required: expected ${expected}`).under(key);
}

/** Refuses a oneof without exactly one member. Beside another member, `"data": null` is an absence after all. */
export function settleOneOf(message: Record<string, unknown>, members: string[]): void {
  for (const name of members) if (message[name] === null) delete message[name];
  const found = members.filter((name) => message[name] !== undefined);
  if (found.length === 1) return;
  throw new ReadError(`expected exactly one of ${members.join(", ")}, got ${found.join(" and ") || "none"}`);
}
