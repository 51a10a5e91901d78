// gRPC's length-prefixed messages: one byte that says "compressed", four of length, then the message.
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { A2AError } from "@a2a-es/core";
import { tooLarge } from "@a2a-es/core/binding";
import type { Codec } from "@a2a-es/proto/node";

export const PREFIX = 5;

export interface Frame {
  compressed: boolean;
  bytes: Buffer;
}

const BLANK_PREFIX = new Uint8Array(PREFIX);

export function frame(codec: Pick<Codec, "encode">, message: unknown): Uint8Array {
  const framed = codec.encode(message, BLANK_PREFIX);
  const length = framed.length - PREFIX;
  for (let byte = 1; byte < PREFIX; byte++) framed[byte] = length >>> (8 * (PREFIX - 1 - byte));
  return framed;
}

/** The codes here and below are those that gRPC's own libraries give (its doc/statuscodes.md). */
export function malformed(problem: string): A2AError {
  return new A2AError("INTERNAL", `Malformed gRPC framing: ${problem}`);
}

export function notOneRequest(sent: "none" | "more"): A2AError {
  return new A2AError("METHOD_NOT_FOUND", `The method takes one request message, and was sent ${sent}`);
}

/** Reassembles frames from chunks cut anywhere. A frame past the limit is refused on its prefix alone. */
export class FrameReader {
  #chunks: Buffer[] = [];
  #size = 0;
  #needed = PREFIX;

  constructor(private readonly limit: number) {}

  /** Whether the bytes so far end in the middle of a frame. */
  get partial(): boolean {
    return this.#size > 0;
  }

  push(chunk: Buffer): Frame[] {
    const frames: Frame[] = [];
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    if (this.#size < this.#needed) return frames;
    const bytes = this.#chunks.length === 1 ? chunk : Buffer.concat(this.#chunks, this.#size);
    let offset = 0;
    for (this.#needed = PREFIX; bytes.length - offset >= PREFIX; this.#needed = PREFIX) {
      const flag = bytes[offset];
      if (flag !== 0 && flag !== 1) throw malformed(`the compression flag is ${flag}`);
      const length = bytes.readUInt32BE(offset + 1);
      if (length > this.limit) throw tooLarge(this.limit);
      this.#needed = PREFIX + length;
      if (bytes.length - offset < this.#needed) break;
      frames.push({ compressed: flag === 1, bytes: bytes.subarray(offset + PREFIX, offset + this.#needed) });
      offset += this.#needed;
    }
    this.#size = bytes.length - offset;
    this.#chunks = this.#size > 0 ? [bytes.subarray(offset)] : [];
    return frames;
  }
}

/** Inflates a compressed frame, within the same limit. `encoding` is the `grpc-encoding` header. */
export async function inflate(bytes: Buffer, encoding: string | undefined, limit: number): Promise<Buffer> {
  if (!encoding || encoding === "identity") throw malformed("a compressed message, but no grpc-encoding");
  if (encoding !== "gzip") throw new A2AError("METHOD_NOT_FOUND", "The only grpc-encoding supported is gzip");
  try {
    return await promisify(gunzip)(bytes, { maxOutputLength: limit });
  } catch (error) {
    throw error instanceof RangeError ? tooLarge(limit) : malformed("the message is not gzip");
  }
}
