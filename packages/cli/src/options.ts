// Parsers for option values.
import { InvalidArgumentError } from "commander";

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(max = Number.MAX_SAFE_INTEGER): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) <= max) return Number(value);
    throw new InvalidArgumentError(`Expected a whole number up to ${max}.`);
  };
}

const MILLISECONDS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** `500ms`, `2s` or `1m30s`, as milliseconds. A bare number is seconds. */
export function duration(value: string): number {
  const text = /^[\d.]+$/.test(value) ? `${value}s` : value;
  const terms = [...text.matchAll(/(\d+(?:\.\d+)?)(ms|s|m|h)/gy)];
  const total = terms.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (MILLISECONDS[unit] ?? 0), 0);
  if (terms.map(([term]) => term).join("") === text && total >= 1 && total < 2 ** 31) return Math.round(total);
  throw new InvalidArgumentError("Expected a duration such as 500ms, 30s or 1m30s, of at most 24 days.");
}

export function jsonObject(value: string): object {
  try {
    const json = JSON.parse(value);
    if (typeof json === "object" && json !== null && !Array.isArray(json)) return json;
  } catch {
    // The message below says more than the parser's.
  }
  throw new InvalidArgumentError(`Expected a JSON object, such as '{"key":"value"}'.`);
}

const TRANSPORTS: Record<string, string> = {
  JSONRPC: "JSONRPC",
  HTTPJSON: "HTTP+JSON",
  REST: "HTTP+JSON",
  GRPC: "GRPC",
};

export function transports(value: string, earlier: string[] = []): string[] {
  const names = value.split(",").map((name) => TRANSPORTS[name.toUpperCase().replaceAll(/[^A-Z]/g, "")]);
  if (names.every((name) => name !== undefined)) return [...earlier, ...names];
  throw new InvalidArgumentError("Expected JSONRPC, HTTP+JSON or GRPC, in any case.");
}

export function protocolVersion(value: string): string {
  const [, version] = /^v?(1\.0|0\.3)(\.\d+)?$/.exec(value) ?? [];
  if (version) return version;
  throw new InvalidArgumentError("Expected 1.0 or 0.3.");
}

export function origins(value: string, earlier: string[] = []): string[] {
  if (/^https?:\/\//.test(value) && URL.canParse(value)) return [...earlier, new URL(value).origin];
  throw new InvalidArgumentError("Expected an origin, such as https://agents.example.com.");
}
