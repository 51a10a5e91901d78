// Turns what a command line names into the parts of a message.
import { createReadStream } from "node:fs";
import { basename } from "node:path";
import type { Readable } from "node:stream";
import { A2AError, file, type JsonValue, type Part } from "@a2a-es/core";
import { MAX_MESSAGE_BYTES } from "@a2a-es/core/binding";
import type { PartFlag } from "../commands/send.js";
import { CliError, messageOf } from "../errors.js";
import { asJson, asText } from "../files.js";

/** What fits in a message once it is base64. */
const MAX_FILE_BYTES = (MAX_MESSAGE_BYTES / 4) * 3;

export async function partOf({ kind, value, mediaType }: PartFlag): Promise<Part> {
  if (kind === "text") return { text: value, mediaType };
  if (kind === "data") return { data: await readData(value), mediaType };
  const url = /^https?:\/\//i.test(value) ? new URL(value) : undefined;
  const filename = value === "-" ? undefined : basename(url?.pathname ?? value) || undefined;
  const { lookup } = await import("mime-types");
  const guessed = lookup(filename ?? "") || (url ? undefined : "application/octet-stream");
  return file(url ?? (await readInput(value)), { filename, mediaType: mediaType ?? guessed });
}

function nameOf(path: string): string {
  return path === "-" ? "Standard input" : path;
}

export async function readInputText(path: string): Promise<string> {
  return asText(await readInput(path), nameOf(path));
}

async function readInput(path: string): Promise<Uint8Array> {
  const { readBody } = await import("@a2a-es/core/node");
  const stream: Readable = path === "-" ? process.stdin : createReadStream(path);
  try {
    return await readBody(stream, undefined, MAX_FILE_BYTES);
  } catch (error) {
    if (!(error instanceof A2AError)) throw new CliError("USAGE", `Cannot read ${path}: ${messageOf(error)}`);
    const message = `${nameOf(path)} is larger than the ${MAX_FILE_BYTES / 2 ** 20} MiB that fit in a message`;
    throw new CliError("USAGE", message, "Put it where the agent can fetch it, and give its URL to --file");
  } finally {
    stream.destroy();
  }
}

async function readData(path: string): Promise<JsonValue> {
  const text = await readInputText(path);
  const json = asJson(text, nameOf(path));
  // Numbers travel as doubles, which would turn a long id into another one.
  for (const [token] of text.replaceAll(/\\./g, "").matchAll(/"[^"]*"|-?\d[\d.eE+-]*/g)) {
    const isExact = !/^-?\d{16,}$/.test(token) || BigInt(token).toString() === Number(token).toString();
    if (isExact) continue;
    throw new CliError("USAGE", `${nameOf(path)} has the number ${token}, which A2A would round`, "Put it in quotes");
  }
  return json as JsonValue;
}
