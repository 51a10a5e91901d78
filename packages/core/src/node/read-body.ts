import { Buffer } from "node:buffer";
import type { Readable } from "node:stream";
import { tooLarge } from "../binding/http.js";

/** Reads a request's or response's body within a limit. Past it, nothing more is kept; closing is up to the caller. */
export function readBody(stream: Readable, contentLength: string | undefined, limit: number): Promise<Uint8Array> {
  return new Promise((resolve, reject) => {
    if (Number(contentLength) > limit) return reject(tooLarge(limit));
    const chunks: Buffer[] = [];
    let size = 0;
    stream.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= limit) chunks.push(chunk);
      else if (size - chunk.length <= limit) {
        chunks.length = 0;
        reject(tooLarge(limit));
      }
    });
    stream.on("end", () => resolve(chunks.length === 1 ? (chunks.pop() as Buffer) : Buffer.concat(chunks.splice(0))));
    stream.on("error", reject);
    stream.on("close", () => stream.readableEnded || reject(new Error("closed before the end of the body")));
  });
}
