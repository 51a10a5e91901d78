// What the generated codecs are made of: protobuf's framing, and the well-known types as JSON.
import { Buffer } from "node:buffer";
import { type JsonObject, type JsonValue, MAX_NESTING, ReadError, setMember, tooDeep } from "@a2a-es/types";
import { BinaryReader, BinaryWriter } from "@bufbuild/protobuf/wire";

export { setMember };
export type Json = Record<string, unknown>;

export interface Codec {
  /** Takes canonical JSON, as a reader returns it. The bytes begin with `prefix`, which saves a framer a copy. */
  encode(message: unknown, prefix?: Uint8Array): Uint8Array;
  /** Gives ProtoJSON that is not checked yet: pass it to the type's reader. Throws a `ReadError` on broken bytes. */
  decode(bytes: Uint8Array, maxValues?: number): unknown;
}

export interface MethodCodec {
  request: Codec;
  response: Codec;
}

/** A writer keeps its buffer, which is costly to grow, so one is reused until the collector wants it. */
let spare: WeakRef<BinaryWriter> | undefined;

/** The most turns of a decoder's loops that one JSON value takes: a member of an object that is itself an object. */
const STEPS_PER_VALUE = 7;
/** Of the decoding under way. Decoding never waits, so there is only one. */
let valueLimit = 0;
let stepsLeft = 0;

export function codec<Message>(
  encode: (w: BinaryWriter, message: Message) => void,
  decode: (r: BinaryReader, end: number) => unknown,
): Codec {
  return {
    encode(message, prefix) {
      const kept = spare?.deref() ? spare : new WeakRef(new BinaryWriter());
      const writer = kept.deref() as BinaryWriter;
      // A writer that a failure leaves half full is not used again.
      spare = undefined;
      encode(prefix ? writer.raw(prefix) : writer, message as Message);
      const bytes = writer.finish();
      spare = kept;
      return bytes;
    },
    decode(bytes, maxValues = Number.POSITIVE_INFINITY) {
      valueLimit = maxValues;
      stepsLeft = STEPS_PER_VALUE * maxValues;
      try {
        return decode(new BinaryReader(bytes), bytes.length);
      } catch (error) {
        throw error instanceof ReadError
          ? error
          : new ReadError(`expected a protobuf message: ${(error as Error).message}`);
      }
    },
  };
}

/** Reads a length prefix, and gives the position where what follows it ends. */
export function end(r: BinaryReader): number {
  return r.uint32() + r.pos;
}

export function more(r: BinaryReader, stop: number): boolean {
  if (r.pos > stop || stop > r.len) throw new Error("a field runs past the end of its message");
  if (stepsLeft-- < 0) throw new ReadError(`expected at most ${valueLimit} values in a request`);
  return r.pos < stop;
}

export function skip(r: BinaryReader, tag: number): void {
  if (tag >>> 3 === 0) throw new Error("field number 0");
  r.skip(tag & 7, tag >>> 3);
}

/**
 * Files are converted in pieces. Node.js keeps a large buffer or base64 string outside the heap, and V8 answers the
 * growth of such memory with full collections, which cost more than all the rest of the call.
 */
const piece = Buffer.allocUnsafeSlow(48 * 1024);
const PIECE_IN_BASE64 = 64 * 1024;

export function encodeBytes(w: BinaryWriter, base64: string): void {
  let left = Buffer.byteLength(base64, "base64");
  w.uint32(left);
  for (let at = 0; at < base64.length; at += PIECE_IN_BASE64) {
    const size = piece.write(base64.slice(at, at + PIECE_IN_BASE64), "base64");
    w.raw(piece.subarray(0, size));
    left -= size;
  }
  // Nothing has read a custom service's response, and a wrong length would spill into the fields that follow.
  if (left !== 0) throw new TypeError("A file's bytes must be base64 with no white space");
}

export function decodeBytes(r: BinaryReader): string {
  const { buffer, byteOffset, length } = r.bytes();
  const bytes = Buffer.from(buffer, byteOffset, length);
  let base64 = "";
  for (let at = 0; at < length; at += piece.length) base64 += bytes.toString("base64", at, at + piece.length);
  return base64;
}

export function encodeEmpty(): void {}

export function decodeEmpty(r: BinaryReader, stop: number): Json {
  while (more(r, stop)) skip(r, r.uint32());
  return {};
}

export function encodeTimestamp(w: BinaryWriter, time: string): void {
  const seconds = Date.parse(`${time.slice(0, 19)}Z`) / 1000;
  const nanos = Number(time.slice(20, -1).padEnd(9, "0"));
  // Until 2106 the seconds fit 32 bits, whose varint is the same and needs no BigInt.
  if (seconds < 0 || seconds > 0xffffffff) w.uint32(8).int64(seconds);
  else if (seconds > 0) w.uint32(8).uint32(seconds);
  if (nanos > 0) w.uint32(16).int32(nanos);
}

/** Printing a date is slow, and a busy agent's statuses come many to the second. */
let latest = { seconds: Number.NaN, text: "" };

export function decodeTimestamp(r: BinaryReader, stop: number): string {
  let seconds = 0;
  let nanos = 0;
  while (more(r, stop)) {
    const tag = r.uint32();
    if (tag === 8) seconds = Number(r.int64());
    else if (tag === 16) nanos = r.int32();
    else skip(r, tag);
  }
  // Values out of range give text that the reader refuses, with the field's path.
  if (nanos < 0 || nanos >= 1e9) return `${seconds} s and ${nanos} ns`;
  if (seconds !== latest.seconds)
    latest = { seconds, text: new Date(seconds * 1000).toJSON()?.slice(0, -5) ?? seconds };
  const fraction = nanos % 1e6 === 0 ? String(nanos / 1e6).padStart(3, "0") : String(nanos).padStart(9, "0");
  return `${latest.text}.${fraction}Z`;
}

export function encodeStruct(w: BinaryWriter, struct: JsonObject): void {
  for (const key of Object.keys(struct)) {
    encodeValue(w.uint32(10).fork().uint32(10).string(key).uint32(18).fork(), struct[key] ?? null);
    w.join().join();
  }
}

export function encodeListValue(w: BinaryWriter, list: JsonValue[]): void {
  for (const item of list) {
    encodeValue(w.uint32(10).fork(), item);
    w.join();
  }
}

export function encodeValue(w: BinaryWriter, value: JsonValue): void {
  if (value === null) w.uint32(8).uint32(0);
  else if (typeof value === "number") w.uint32(17).double(value);
  else if (typeof value === "string") w.uint32(26).string(value);
  else if (typeof value === "boolean") w.uint32(32).bool(value);
  else {
    if (Array.isArray(value)) encodeListValue(w.uint32(50).fork(), value);
    else encodeStruct(w.uint32(42).fork(), value);
    w.join();
  }
}

export function decodeStruct(r: BinaryReader, stop: number, depth = 0): JsonObject {
  if (depth === MAX_NESTING) throw tooDeep();
  const struct: JsonObject = {};
  while (more(r, stop)) {
    const tag = r.uint32();
    if (tag === 10) decodeEntry(r, struct, depth + 1);
    else skip(r, tag);
  }
  return struct;
}

function decodeEntry(r: BinaryReader, struct: JsonObject, depth: number): void {
  let key = "";
  let value: JsonValue = null;
  for (const stop = end(r); more(r, stop); ) {
    const tag = r.uint32();
    if (tag === 10) key = r.string(true);
    else if (tag === 18) value = decodeValue(r, end(r), depth);
    else skip(r, tag);
  }
  setMember(struct, key, value);
}

export function decodeListValue(r: BinaryReader, stop: number, depth = 0): JsonValue[] {
  if (depth === MAX_NESTING) throw tooDeep();
  const list: JsonValue[] = [];
  while (more(r, stop)) {
    const tag = r.uint32();
    if (tag === 10) list.push(decodeValue(r, end(r), depth + 1));
    else skip(r, tag);
  }
  return list;
}

export function decodeValue(r: BinaryReader, stop: number, depth = 0): JsonValue {
  let value: JsonValue = null;
  while (more(r, stop)) {
    const tag = r.uint32();
    if (tag === 17) value = r.double();
    else if (tag === 26) value = r.string(true);
    else if (tag === 32) value = r.bool();
    else if (tag === 42) value = decodeStruct(r, end(r), depth);
    else if (tag === 50) value = decodeListValue(r, end(r), depth);
    else {
      if (tag === 8) value = null;
      skip(r, tag);
    }
  }
  return value;
}

export const STRUCT_CODEC = codec(encodeStruct, decodeStruct);
