// Protobuf text, of our own, that has every kind of field in every position.
const SCALARS =
  "double float int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64 bool string bytes".split(" ");
const WELL_KNOWN = ["Struct", "Value", "ListValue", "Timestamp", "Empty"].map((name) => `google.protobuf.${name}`);
const TYPES = [...SCALARS, "Colour", "Outer.Inner", "Outer.Inner.Mood", "Nothing", ...WELL_KNOWN];
const KEYS = SCALARS.filter((type) => !["double", "float", "bytes"].includes(type));

function fields(types, declare, options = "") {
  const nameOf = (type) => `of_${type.split(".").at(-1).toLowerCase()}`;
  return types.map((type, index) => `${declare(type)} ${nameOf(type)} = ${index + 1} ${options};`).join("\n");
}

export const KINDS = `
enum Colour { COLOUR_UNSPECIFIED = 0; COLOUR_RED = 1; COLOUR_BELOW = -3; COLOUR_FAR = 2147483647; }
message Nothing {}
message Outer {
  message Inner {
    enum Mood { MOOD_UNSPECIFIED = 0; MOOD_FINE = 1; }
    Mood mood = 1;
    string note = 2;
  }
  Inner inner = 1;
}
message Plain { ${fields(TYPES, (type) => type)} }
message Mandatory { ${fields(TYPES, (type) => type, "[(google.api.field_behavior) = REQUIRED]")} }
message Optionals { ${fields(TYPES, (type) => `optional ${type}`)} }
message Lists { ${fields(TYPES, (type) => `repeated ${type}`)} }
message Unpacked { ${fields(["double", "sint64", "bool", "Colour"], (type) => `repeated ${type}`, "[packed = false]")} }
message MapValues { ${fields(TYPES, (type) => `map<string, ${type}>`)} }
message MapKeys { ${fields(KEYS, (type) => `map<${type}, string>`)} }
message Choice { oneof any { ${fields(TYPES, (type) => type)} } }
message Choices {
  oneof first { string a = 1; int32 b = 2; }
  oneof second { bool c = 3; Outer d = 4; }
  oneof alone { string e = 5; }
  string beside = 6;
}
// A comment that would end a doc comment */ or start a template \`\${x}\`.
message Awkward {
  // Here too: */
  string type = 1;
  string properties = 2;
  repeated string required = 3;
  Outer description = 4;
  string class = 5;
  string renamed = 6 [json_name = "@odd-name"];
  string old = 7 [deprecated = true];
  string value = 8;
  string last = 536870911;
}
message Kinds {
  Plain plain = 1;
  Optionals optionals = 2;
  Lists lists = 3;
  Unpacked unpacked = 4;
  MapValues map_values = 5;
  MapKeys map_keys = 6;
  Choice choice = 7;
  Choices choices = 8;
  Awkward awkward = 9;
}
`;
