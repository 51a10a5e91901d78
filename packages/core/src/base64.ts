/// <reference lib="esnext.typedarrays" />
// The web platform's base64. Node.js gets node/base64.ts instead, through the package's `imports`.

export function toBase64(bytes: Uint8Array): string {
  return bytes.toBase64();
}

export function fromBase64(text: string): Uint8Array {
  return Uint8Array.fromBase64(text);
}
