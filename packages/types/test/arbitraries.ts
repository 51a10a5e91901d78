// Random canonical JSON for any message, built from its descriptor and so independent of our generator.
import { ScalarType } from "@bufbuild/protobuf";
import fc from "fast-check";

export const text = fc.oneof(
  fc.string({ unit: "grapheme", maxLength: 8 }),
  fc.constantFrom("\0", "\ufeffbom", "a\r\nb", "x".repeat(200)),
);
const word = text.filter(Boolean);
const number = fc.double({ noNaN: true, noDefaultInfinity: true }).filter((value) => !Object.is(value, -0));
const keys = text.filter((key) => key !== "__proto__");
const plain = { maxKeys: 3, noNullPrototype: true };

export const { value: jsonValue, object: jsonObject } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constant(null),
    fc.boolean(),
    number,
    text,
    fc.array(tie("value"), { maxLength: 3 }),
    tie("object"),
  ),
  object: fc.dictionary(keys, tie("value"), plain),
}));

const timestamp = fc
  .tuple(
    fc.date({ min: new Date("0001-01-01T00:00:00Z"), max: new Date("9999-12-31T23:59:59Z"), noInvalidDate: true }),
    fc.constantFrom("", "001", "000999"),
  )
  .map(([date, finer]) => date.toISOString().replace("Z", `${finer}Z`));

const WELL_KNOWN = {
  "google.protobuf.Struct": jsonObject,
  "google.protobuf.Value": jsonValue,
  "google.protobuf.ListValue": fc.array(jsonValue, { maxLength: 3 }),
  "google.protobuf.Timestamp": timestamp,
  "google.protobuf.Empty": fc.constant({}),
};

/** Never the default value, which canonical JSON leaves out. */
function scalar(type) {
  const name = ScalarType[type];
  if (name === "STRING") return word;
  if (name === "BOOL") return fc.constant(true);
  if (name === "BYTES")
    return fc.uint8Array({ minLength: 1, maxLength: 40 }).map((bytes) => Buffer.from(bytes).toString("base64"));
  if (name === "DOUBLE") return fc.oneof(number.filter(Boolean), fc.constantFrom("NaN", "Infinity", "-Infinity"));
  if (name === "FLOAT") return fc.float({ noNaN: true, noDefaultInfinity: true }).filter(Boolean);
  const bits = BigInt(name.slice(-2));
  const range = /^(U|F)/.test(name)
    ? { min: 0n, max: 2n ** bits - 1n }
    : { min: -(2n ** (bits - 1n)), max: 2n ** (bits - 1n) - 1n };
  return fc
    .bigInt(range)
    .filter(Boolean)
    .map(bits === 64n ? String : Number);
}

function single(field, required) {
  if (field.message) return WELL_KNOWN[field.message.typeName] ?? messageArbitrary(field.message, required);
  if (field.enum) return fc.constantFrom(...field.enum.values.slice(1).map(({ name }) => name));
  const hasPresence = field.oneof || field.proto.proto3Optional;
  const zero = { [ScalarType.STRING]: "", [ScalarType.BYTES]: "", [ScalarType.BOOL]: false, [ScalarType.INT32]: 0 }[
    field.scalar
  ];
  return hasPresence && zero !== undefined ? fc.oneof(scalar(field.scalar), fc.constant(zero)) : scalar(field.scalar);
}

function fieldArbitrary(field, required) {
  const item = single(field, required);
  if (field.fieldKind === "list") return fc.array(item, { minLength: 1, maxLength: 2 });
  if (field.fieldKind !== "map") return item;
  return fc.dictionary(field.mapKey === ScalarType.STRING ? keys : scalar(field.mapKey).map(String), item, {
    ...plain,
    minKeys: 1,
  });
}

/** `required` says which fields must be present. */
export function messageArbitrary(desc, required) {
  const own = desc.fields.filter((field) => !field.oneof);
  const fields = fc.record(Object.fromEntries(own.map((field) => [field.jsonName, fieldArbitrary(field, required)])), {
    requiredKeys: own.filter(required).map((field) => field.jsonName),
    noNullPrototype: true,
  });
  const oneofs = desc.oneofs.map((oneof) =>
    fc.oneof(...oneof.fields.map((field) => single(field, required).map((value) => ({ [field.jsonName]: value })))),
  );
  return fc.tuple(fields, ...oneofs).map((parts) => Object.assign({}, ...parts));
}
