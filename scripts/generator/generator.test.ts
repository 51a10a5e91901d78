// The generator on schemas other than A2A's, against protobuf-es, Ajv and the TypeScript compiler.
import { cpSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fromBinary, fromJson, getOption, toBinary, toJson } from "@bufbuild/protobuf";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { messageArbitrary } from "../../packages/types/test/arbitraries.js";
import { Stage } from "../spec/stage.js";
import { KINDS } from "../test/kinds.js";
import { ROOT, run, temporaryFolder } from "../workspace.js";
import { protocolsOf } from "./model.js";
import { render } from "./outputs.js";

const IMPORTS = ["api/annotations", "api/field_behavior"]
  .concat(["any", "duration", "empty", "struct", "timestamp", "wrappers"].map((name) => `protobuf/${name}`))
  .map((name) => `import "google/${name}.proto";`);

async function compile(stage, text, { syntax = 'syntax = "proto3";', methods = "" } = {}) {
  const source = `${syntax} package lf.a2a.v1; ${IMPORTS.join("")} service A2AService { ${methods} } ${text}`;
  return (await stage.compile(source, "test.proto")).registry;
}

describe("every kind of field", async () => {
  const stage = new Stage();
  const others = `
    message Tree { string name = 1; repeated Branch branches = 2; }
    message Branch { Tree tree = 1; }
    enum Alias { option allow_alias = true; ALIAS_UNSPECIFIED = 0; ALIAS_NEW = 1; ALIAS_OLD = 1; }`;
  const methods = `
    rpc Echo(Kinds) returns (stream Kinds) { option (google.api.http) = { post: "/kinds" body: "*" }; }
    rpc Peek(Unpacked) returns (google.protobuf.Struct) { option (google.api.http) = { get: "/peek" }; }
    rpc Poke(Nothing) returns (google.protobuf.Empty);`;
  const registry = await compile(stage, KINDS + others, { methods });
  stage.remove();

  const folder = temporaryFolder();
  afterAll(() => rmSync(folder, { recursive: true }));
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"), "junction");
  for (const path of ["types/src", "proto/src/node/wire.ts"]) {
    cpSync(join(ROOT, "packages", path), join(folder, path), { recursive: true });
  }
  const write = (path, text) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  };
  write("package.json", '{ "type": "module" }');
  for (const [set, out] of Object.entries({ types: "types/src/gen", codec: "proto/src/gen/codec" })) {
    for (const [name, text] of Object.entries(await render(set, registry))) write(`${out}/${name}`, text);
  }
  const readers = await import(join(folder, "types/src/gen/v1/readers.ts"));
  const codecs = await import(join(folder, "proto/src/gen/codec/v1/codec.ts"));
  const { codec } = await import(join(folder, "proto/src/node/wire.ts"));
  const schema = JSON.parse((await render("schemas", registry))["v1/a2a.schema.json"]);
  const ajv = new Ajv2020({ validateFormats: false, strictTypes: false }).addSchema(schema, "a2a");

  const required = (field) => getOption(field, registry.getExtension("google.api.field_behavior")).length > 0;
  const messages = protocolsOf(registry)[0].messages.filter(({ recursive }) => !recursive);
  const codecOf = (name) => codec(codecs[`encode${name}`], codecs[`decode${name}`]);

  function expectNoLoss({ name, desc }, json) {
    const read = readers[`read${name}`];
    const { encode, decode } = codecOf(name);
    const message = fromJson(desc, json);
    expect(ajv.validate(`a2a#/$defs/${name}`, json), ajv.errorsText()).toBe(true);
    expect(read(json)).toStrictEqual(json);
    const spelledOut = toJson(desc, message, {
      useProtoFieldName: true,
      enumAsInteger: true,
      alwaysEmitImplicit: true,
    });
    expect(read(spelledOut)).toStrictEqual(json);
    expect(read(decode(encode(json)))).toStrictEqual(json);
    expect(read(decode(toBinary(desc, message)))).toStrictEqual(json);
    // `equals` would find NaN unequal to itself.
    expect(toJson(desc, fromBinary(desc, encode(json)))).toStrictEqual(toJson(desc, message));
  }

  test.each(messages)("$name survives JSON and bytes", (model) => {
    const property = fc.property(messageArbitrary(model.desc, required), (json) => expectNoLoss(model, json));
    fc.assert(property, { seed: 20270102, numRuns: model.name === "Choice" ? 200 : 25 });
  });

  test.each([
    ["Optionals", { ofDouble: 0, ofInt64: "0", ofFixed32: 0, ofColour: "COLOUR_UNSPECIFIED", ofNothing: {} }],
    ["Lists", { ofFloat: [0, "NaN", "-Infinity"], ofString: [""], ofColour: ["COLOUR_UNSPECIFIED"], ofValue: [null] }],
    ["MapKeys", { ofBool: { false: "", true: "x" }, ofSint64: { 0: "", "-9223372036854775808": "x" } }],
    ["MapValues", { ofUint64: { "": "0" }, ofInner: { a: {} }, ofValue: { a: null }, ofEmpty: { a: {} } }],
    ["Choice", { ofValue: null }],
    ["Choice", {}],
    ["Choices", { b: 0, beside: "no member of the other oneofs" }],
    ["Tree", { branches: [{ tree: { name: "leaf" } }] }],
  ])("%s keeps %j", (name, json) => {
    expectNoLoss({ name, desc: registry.getMessage(`lf.a2a.v1.${name}`) }, json);
  });

  test("a REQUIRED number or bool may be zero, and a REQUIRED string may not be empty", () => {
    const [json] = fc.sample(messageArbitrary(registry.getMessage("lf.a2a.v1.Mandatory"), required), { seed: 1 });
    const zeros = { ...json, ofBool: false, ofInt64: "0", ofDouble: 0 };
    const { encode, decode } = codecOf("Mandatory");
    expect(readers.readMandatory(decode(encode(zeros)))).toStrictEqual(zeros);
    expect(() => readers.readMandatory({ ...json, ofString: "" })).toThrow("ofString: is required");
  });

  test.each([
    ["Choices", { a: "x", b: 1 }, "got a and b"],
    ["MapKeys", { ofUint32: { "-1": "x" } }, 'ofUint32["-1"]: expected an integer'],
    ["MapKeys", { ofBool: { yes: "x" } }, 'ofBool["yes"]: expected true or false'],
    ["Lists", { ofInt64: ["1", "x"] }, "ofInt64[1]: expected an integer"],
  ])("%s refuses %j, as its JSON Schema does", (name, json, error) => {
    expect(() => readers[`read${name}`](json)).toThrow(error);
    expect(ajv.validate(`a2a#/$defs/${name}`, json)).toBe(false);
  });

  test("an enum's alias reads as its first name", () => {
    expect(readers.readAlias("ALIAS_OLD")).toBe("ALIAS_NEW");
  });

  test("a message that holds itself is refused past the depth limit, and the next one is read", () => {
    const tree = (depth) => JSON.parse(`${'{"branches":[{"tree":'.repeat(depth)}{}${"}]}".repeat(depth)}`);
    expect(() => readers.readTree(tree(3000))).toThrow("nested at most 100 deep");
    expect(readers.readTree(tree(49))).toStrictEqual(tree(49));
  });

  test("the code compiles strictly, and its types take what the readers give", async () => {
    const values = messages.flatMap(({ name, desc }) =>
      fc
        .sample(messageArbitrary(desc, required), { seed: 2, numRuns: 5 })
        .map((json) => `(${JSON.stringify(json)}) satisfies t.${name};`),
    );
    const wrong = ['{ choices: { a: "", b: 1 } }', "{ plain: { ofInt64: 1 } }", '{ lists: { ofColour: ["BLUE"] } }'];
    const refused = wrong.map((text) => `// @ts-expect-error\n(${text}) satisfies t.Kinds;`);
    write("values.ts", ['import type * as t from "@a2a-es/types";', ...values, ...refused].join("\n"));
    const compilerOptions = { noEmit: true, rootDir: ".", paths: { "@a2a-es/types": ["./types/src/index.ts"] } };
    const include = ["values.ts", "types/src/**/*.ts", "proto"];
    const config = { extends: join(ROOT, "tsconfig.base.json"), compilerOptions, include, exclude: ["**/*.test.ts"] };
    write("tsconfig.json", JSON.stringify(config));
    expect(await run("tsc", ["-p", folder])).toMatchObject({ status: 0, stdout: "" });
  });
});

describe("the generator names what it cannot handle", () => {
  const rule = (text) => ({ methods: `rpc Do(M) returns (M) { option (google.api.http) = { ${text} }; }` });

  test.each([
    ["message M { google.protobuf.Duration d = 1; }", {}, "field lf.a2a.v1.M.d: it uses google.protobuf.Duration"],
    ["message M { map<string, google.protobuf.Any> m = 1; }", {}, "lf.a2a.v1.M.m: it uses google.protobuf.Any"],
    ["message M { string to_string = 1; }", {}, "M.to_string: every JavaScript object already has a member"],
    ["message A { message B {} } message AB {}", {}, "it would be named AB, as is message lf.a2a.v1.A"],
    ["message Empty {}", {}, "it would be named Empty"],
    ["message snake_case {}", {}, "snake_case: its name is not PascalCase"],
    ["", { syntax: 'edition = "2023";' }, "it is not proto3"],
    ["service Second {}", {}, "exactly one service"],
    ["message M {}", { methods: "rpc Do(stream M) returns (M);" }, "A2AService.Do: JSON-RPC and REST cannot carry"],
    ["message M { M inner = 1; }", rule('get: "/m"'), "M.inner: GET /m would need it in the query"],
    ["message M { bool on = 1; }", rule('get: "/m/{on}"'), "M.on: a path variable must be"],
    ["message M { M m = 1; }", rule('post: "/{m.id}" body: "*"'), "names m.id, which is not a direct field"],
    ["message M { string id = 1; }", rule('get: "/{id=**}"'), "has ** in its path"],
  ])("%s %j", async (text, options, error) => {
    const stage = new Stage();
    onTestFinished(() => stage.remove());
    const registry = await compile(stage, text, options);
    expect(() => protocolsOf(registry)).toThrow(error);
  });
});
