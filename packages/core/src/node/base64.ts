import { Buffer } from "node:buffer";

export function toBase64(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("base64");
}

export function fromBase64(text: string): Uint8Array {
  // Copied, because a small Buffer is a view into a pool that holds other data.
  return new Uint8Array(Buffer.from(text, "base64"));
}
