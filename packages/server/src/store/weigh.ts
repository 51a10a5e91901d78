/** Roughly the bytes of heap that a JSON value takes. */
export function weigh(value: unknown): number {
  if (typeof value === "string") return 16 + value.length;
  if (typeof value !== "object" || value === null) return 8;
  let bytes = 32;
  if (Array.isArray(value)) for (const item of value) bytes += weigh(item);
  else for (const key in value) bytes += key.length + weigh((value as Record<string, unknown>)[key]);
  return bytes;
}
