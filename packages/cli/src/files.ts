// Reads the files that a command line names.
import { readFileSync } from "node:fs";
import { CliError, messageOf } from "./errors.js";

function readBytes(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new CliError("USAGE", `Cannot read ${path}: ${messageOf(error)}`);
  }
}

/** `name` says what the bytes are, in an error. */
export function asText(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new CliError("USAGE", `${name} is not UTF-8 text`, "Save it as UTF-8");
  }
}

export function readText(path: string): string {
  return asText(readBytes(path), path);
}

export function asJson(text: string, name: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new CliError("USAGE", `${name} is not valid JSON: ${messageOf(error)}`);
  }
}
