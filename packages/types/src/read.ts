// What the generated readers are made of: ProtoJSON's rules for fields, lists, maps and enums.
import { quoted, ReadError, rethrowUnder, unexpected } from "./read-error.js";
import { object, setMember } from "./read-json.js";

export { unexpected } from "./read-error.js";
export * from "./read-json.js";
export * from "./read-scalars.js";

type Reader<Value> = (input: unknown) => Value;

/** Picks between a field's camelCase and snake_case spellings. */
export function either(key: string, camel: unknown, snake: unknown): unknown {
  if (snake === undefined || snake === null) return camel === undefined ? snake : camel;
  if (camel === undefined || camel === null) return snake;
  throw new ReadError("expected one spelling of the field, got both camelCase and snake_case").under(key);
}

export function nullable<Value>(key: string, input: unknown, reader: Reader<Value>): Value | undefined {
  if (input === undefined) return undefined;
  try {
    return reader(input);
  } catch (error) {
    rethrowUnder(error, key);
  }
}

export function field<Value>(key: string, input: unknown, reader: Reader<Value>): Value | undefined {
  return input === null ? undefined : nullable(key, input, reader);
}

/** An empty list reads as absent. */
export function list<Value>(key: string, input: unknown, reader: Reader<Value>): Value[] | undefined {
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
  input: unknown,
  reader: Reader<Value>,
  readKey: Reader<unknown> = String,
): Record<string, Value> | undefined {
  return field(key, input, () => {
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
  });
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

export function missing(key: string, expected: string): ReadError {
  return new ReadError(`is required: expected ${expected}`).under(key);
}

/** Refuses a oneof without exactly one member. Beside another member, `"data": null` is an absence after all. */
export function settleOneOf(message: Record<string, unknown>, members: string[]): void {
  for (const name of members) if (message[name] === null) delete message[name];
  const found = members.filter((name) => message[name] !== undefined);
  if (found.length === 1) return;
  throw new ReadError(`expected exactly one of ${members.join(", ")}, got ${found.join(" and ") || "none"}`);
}
