import { MAX_NESTING, quoted } from "@a2a-es/types";
import { A2AError } from "../errors.js";
import { essenceOf, type HttpRequest } from "./http.js";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** The most values in a request. Within the size limit there is room for enough tiny ones to take gigabytes as objects. */
export const MAX_VALUES = 2_000_000;

/** Below this length parsing is quick at any depth, and the readers refuse deep values with their field's path. */
const SCAN_ABOVE = 256 * 1024;
/** Room for the envelope and the messages around a value of the greatest legal depth. */
const ENVELOPE_DEPTH = 20;

export function decodeText(bytes: Uint8Array): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw new A2AError("PARSE_ERROR", "The body is not valid UTF-8");
  }
}

export function parseJson(text: string): unknown {
  checkJsonLimits(text);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new A2AError("PARSE_ERROR", `The body is not valid JSON: ${(error as Error).message}`);
  }
}

export function isObject(json: unknown): json is Record<string, unknown> {
  return typeof json === "object" && json !== null && !Array.isArray(json);
}

/**
 * A request's JSON body as text; empty when it has none. Other content types are refused, because a web page can send
 * a form or plain text to any address without asking.
 */
export async function readJsonText(request: HttpRequest, call: { body?: Uint8Array }, limit: number): Promise<string> {
  const type = essenceOf(request.header("content-type"));
  const json = type === "application/json" || type === "application/a2a+json";
  if (!json && type !== "") throw wrongType(`Content-Type ${quoted(type)}`);
  const encoding = request.header("content-encoding");
  if (encoding && encoding !== "identity") throw wrongType(`Content-Encoding ${quoted(encoding)}`);
  const bytes = await request.body(limit);
  if (!json && bytes.length > 0) throw wrongType("A body without a Content-Type");
  call.body = bytes;
  return decodeText(bytes);
}

function wrongType(what: string): A2AError {
  const message = `${what} is not accepted: send uncompressed application/json or application/a2a+json`;
  return new A2AError("CONTENT_TYPE_NOT_SUPPORTED", message, { httpStatus: 415 });
}

/** Refuses JSON that is too deep or has too many values, in one pass and before any of it is built. */
export function checkJsonLimits(text: string): void {
  if (text.length <= SCAN_ABOVE) return;
  let depth = 0;
  let values = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === 0x22) index = closingQuote(text, index);
    else if (code === 0x5d || code === 0x7d) depth--;
    else if (code === 0x2c || code === 0x5b || code === 0x7b) {
      if (++values > MAX_VALUES)
        throw new A2AError("INVALID_PARAMS", `Expected at most ${MAX_VALUES} values in a request`);
      if (code !== 0x2c && ++depth > MAX_NESTING + ENVELOPE_DEPTH) {
        throw new A2AError("INVALID_PARAMS", `Expected JSON nested at most ${MAX_NESTING} deep`);
      }
    }
  }
}

function closingQuote(text: string, opening: number): number {
  for (let index = text.indexOf('"', opening + 1); index >= 0; index = text.indexOf('"', index + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(index - 1 - backslashes) === 0x5c) backslashes++;
    if (backslashes % 2 === 0) return index;
  }
  return text.length;
}
