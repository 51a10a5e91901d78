// The generator stops at what it would get wrong, and says what that is.
import type { AnyDesc, DescEnum, DescField, DescMessage } from "@bufbuild/protobuf";

/** The schema uses something that the generator cannot express. */
export class SchemaError extends Error {}

export function cannotHandle(desc: AnyDesc, reason: string): SchemaError {
  return new SchemaError(`The generator cannot handle ${desc}: ${reason}`);
}

/** Types that the generated files define for themselves. */
const OWN_TYPES = ["Empty", "ErrorResponse", "JsonObject", "JsonValue", "Root"];

/** Nested types are flattened, so `Task.Status` and `TaskStatus` would be one type. */
export function checkTypeNames(
  types: (DescMessage | DescEnum)[],
  nameOf: (type: DescMessage | DescEnum) => string,
): void {
  const taken = new Map(OWN_TYPES.map((name) => [name, "the generator's own type"]));
  for (const type of types) {
    const name = nameOf(type);
    // json-schema-to-typescript would respell any other name, and the readers would no longer find it.
    if (!/^[A-Z][A-Za-z0-9]*$/.test(name) || /\d[a-z]/.test(name))
      throw cannotHandle(type, "its name is not PascalCase");
    if (taken.has(name)) throw cannotHandle(type, `it would be named ${name}, as is ${taken.get(name)}`);
    taken.set(name, String(type));
  }
}

/** Messages are plain objects, in which a field named `constructor` or `toString` would always seem to be set. */
export function checkFieldName(field: DescField): void {
  const inherited = [field.jsonName, field.name].find((name) => name in Object.prototype);
  if (inherited) throw cannotHandle(field, `every JavaScript object already has a member named ${inherited}`);
}
