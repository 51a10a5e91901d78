// Our readers and codecs against protobuf-es and ts-proto, on every message of both versions.
import { readFileSync } from "node:fs";
import * as readersV1 from "@a2a-es/types";
import * as readersV03 from "@a2a-es/types/v03";
import { create, equals, fromBinary, fromJson, getOption, toBinary, toJson } from "@bufbuild/protobuf";
import { TimestampSchema } from "@bufbuild/protobuf/wkt";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { messageArbitrary } from "../../types/test/arbitraries.js";
import * as codecV1 from "./gen/codec/v1/codec.js";
import * as codecV03 from "./gen/codec/v03/codec.js";
import { file_a2a_v1_a2a } from "./gen/es/a2a/v1/a2a_pb.js";
import { field_behavior } from "./gen/es/google/api/field_behavior_pb.js";
import { file_lf_a2a_v1_a2a } from "./gen/es/lf/a2a/v1/a2a_pb.js";
import * as tsProtoV03 from "./gen/ts-proto/a2a/v1/a2a.js";
import * as tsProtoV1 from "./gen/ts-proto/lf/a2a/v1/a2a.js";
import { codec } from "./node/wire.js";

const required = (field) => getOption(field, field_behavior).length > 0;
const RUNS = { seed: 20270102, numRuns: 40 };

describe.each([
  { folder: "v1", file: file_lf_a2a_v1_a2a, readers: readersV1, codecs: codecV1, tsProto: tsProtoV1 },
  { folder: "v03", file: file_a2a_v1_a2a, readers: readersV03, codecs: codecV03, tsProto: tsProtoV03 },
])("$folder", ({ folder, file, readers, codecs, tsProto }) => {
  const schema = JSON.parse(
    readFileSync(new URL(`../../types/schemas/${folder}/a2a.schema.json`, import.meta.url), "utf8"),
  );
  const ajv = new Ajv2020({ validateFormats: false, strictTypes: false }).addSchema(schema, "a2a");

  test.each(file.messages.map((desc) => [desc.name, desc]))("%s", (name, desc) => {
    const read = readers[`read${name}`];
    const { encode, decode } = codec(codecs[`encode${name}`], codecs[`decode${name}`]);
    const valid = ajv.getSchema(`a2a#/$defs/${name}`);
    fc.assert(
      fc.property(messageArbitrary(desc, required), (json) => {
        const message = fromJson(desc, json);
        expect(valid(json), ajv.errorsText(valid.errors)).toBe(true);
        // Every spelling that protobuf-es can write reads as the canonical JSON.
        expect(read(json)).toStrictEqual(json);
        expect(read(toJson(desc, message))).toStrictEqual(json);
        expect(
          read(toJson(desc, message, { useProtoFieldName: true, enumAsInteger: true, alwaysEmitImplicit: true })),
        ).toStrictEqual(json);
        // Bytes lose nothing, whichever implementation writes or reads them.
        const bytes = encode(json);
        expect(read(decode(bytes))).toStrictEqual(json);
        expect(equals(desc, fromBinary(desc, bytes), message)).toBe(true);
        expect(read(decode(toBinary(desc, message)))).toStrictEqual(json);
        expect(tsProto[name].decode(Buffer.from(bytes))).toEqual(
          tsProto[name].decode(Buffer.from(toBinary(desc, message))),
        );
      }),
      RUNS,
    );
  });
});

describe("decoding", () => {
  const { encode, decode } = codecV1.codecs.SendMessage.request;
  const request = (part) => ({ message: { messageId: "m", role: "ROLE_USER", parts: [part] } });
  const nested = (depth) => JSON.parse(`${"[".repeat(depth)}${"]".repeat(depth)}`);

  test("keeps a member named __proto__ as a member", () => {
    const json = request({ data: JSON.parse('{"__proto__":{"admin":true}}') });
    expect(JSON.stringify(readersV1.readSendMessageRequest(decode(encode(json))))).toBe(JSON.stringify(json));
  });

  test.each([49_151, 49_152, 49_153, 147_457])("a file of %i bytes crosses whole, in however many pieces", (size) => {
    const bytes = Buffer.from(Uint8Array.from({ length: size }, (_, index) => index % 251));
    const json = request({ raw: bytes.toString("base64") });
    const encoded = encode(json);
    expect(Buffer.from(encoded).includes(bytes)).toBe(true);
    expect(readersV1.readSendMessageRequest(decode(encoded))).toEqual(json);
  });

  test("base64 with line breaks is refused, where it would make a broken message", () => {
    for (const raw of ["QQ==\n", Buffer.alloc(99_999).toString("base64").replace(/.{76}/g, "$&\n")])
      expect(() => encode(request({ raw }))).toThrow("base64");
  });

  test("a time is refused when its nanoseconds are not those of one second", () => {
    const timeWith = (nanos) => {
      const time = toBinary(TimestampSchema, create(TimestampSchema, { seconds: 1n, nanos }));
      const bytes = Uint8Array.of(0x1a, time.length + 4, 0x08, 0x02, 0x1a, time.length, ...time);
      return readersV1.readTaskStatus(codecV1.codecs.GetTask.response.decode(bytes).status).timestamp;
    };
    expect([0, 1, 5e6, 999_999_999].map(timeWith)).toEqual(
      ["000", "000000001", "005", "999999999"].map((fraction) => `1970-01-01T00:00:01.${fraction}Z`),
    );
    for (const nanos of [-1, -1e6, -1e9, 1e9, 1e9 + 1, 2e9]) expect(() => timeWith(nanos)).toThrow("RFC 3339");
  });

  test("takes the deepest legal value, and refuses one level more", () => {
    expect(decode(encode(request({ data: nested(100) }))).message.parts[0].data).toEqual(nested(100));
    expect(() => decode(encode(request({ data: nested(101) })))).toThrow("nested at most 100 deep");
  });

  test("merges a message that comes twice, skips unknown fields, and lets a oneof's last member win", () => {
    const { response } = codecV1.codecs.SendMessage;
    const unknown = Uint8Array.of(0xf8, 0x01, 0x07);
    const pieces = [{ message: request({ text: "x" }).message }, { task: { id: "t" } }, { task: { contextId: "c" } }];
    const bytes = Buffer.concat([...pieces.map((piece) => response.encode(piece)), unknown]);
    expect(response.decode(bytes)).toEqual({ task: { id: "t", contextId: "c" } });
  });

  test("gives a ReadError or a value for damaged bytes, never another failure", () => {
    const good = encode(request({ data: { a: [1, "two", null] }, filename: "é" }));
    const damage = fc.tuple(fc.nat(good.length - 1), fc.nat(255), fc.nat(good.length));
    fc.assert(
      fc.property(damage, ([index, byte, length]) => {
        try {
          readersV1.readSendMessageRequest(decode(good.with(index, byte).subarray(0, length)));
        } catch (error) {
          expect(error).toBeInstanceOf(readersV1.ReadError);
        }
      }),
      { ...RUNS, numRuns: 2000 },
    );
    expect(() => decode(good.subarray(0, good.length - 1))).toThrow("expected a protobuf message");
  });
});
