// Writes artifacts to a folder. Their names are the agent's, so they choose neither the folder nor a file to replace.
import { type FileHandle, mkdir, open, rm, writeFile } from "node:fs/promises";
import { join, parse, win32 } from "node:path";
import { type Artifact, bytesOf, type Part } from "@a2a-es/core";
import { essenceOf } from "@a2a-es/core/binding";
import { extension } from "mime-types";
import sanitize from "sanitize-filename";

/** Leaves room for a number and an extension within a file system's 255 bytes. */
const LONGEST_STEM = 50;

export interface Saving {
  folder: string;
  /** Gives the content of a file that the agent names by URL, or undefined to leave it out. */
  fetchUrl(url: string): Promise<AsyncIterable<Uint8Array> | undefined>;
}

/** Yields the path of each file as it is saved. */
export async function* saveArtifacts(artifacts: Artifact[], { folder, fetchUrl }: Saving): AsyncIterable<string> {
  const numbers = new Map<string, number>();
  for (const artifact of artifacts) {
    for (const part of joinedText(artifact.parts)) {
      const content = part.url === undefined ? contentOf(part) : await fetchUrl(part.url);
      if (content === undefined) continue;
      await mkdir(folder, { recursive: true });
      const { path, handle } = await createFile(join(folder, fileName(part, artifact)), numbers);
      try {
        await writeFile(handle, content).finally(() => handle.close());
      } catch (error) {
        // Half a file must not pass for a whole one.
        await rm(path);
        throw error;
      }
      yield path;
    }
  }
}

/** One name within a folder: no path, nothing hidden (`.env` would be obeyed), and nothing that reads as an option. */
export function plainName(given: string): string {
  const { name, ext } = win32.parse(given.replaceAll(/\p{Bidi_Control}/gu, ""));
  const shorten = (text: string, length: number): string => [...text.slice(0, length * 2)].slice(0, length).join("");
  return sanitize(shorten(name, LONGEST_STEM) + shorten(ext, 10), { replacement: "_" }).replace(/^[.\s-]+/, "_");
}

/** Text parts in a row are the chunks of one text, unless they name different files. */
function joinedText(parts: Part[]): Part[] {
  const joined: Part[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    const continues = part.text !== undefined && (!part.filename || part.filename === last?.filename);
    if (continues && last?.text !== undefined) last.text += part.text;
    else joined.push({ ...part });
  }
  return joined;
}

function contentOf(part: Part): string | Uint8Array {
  return part.text ?? bytesOf(part) ?? `${JSON.stringify(part.data, undefined, 2)}\n`;
}

function fileName(part: Part, artifact: Artifact): string {
  const { name, ext } = parse(plainName(part.filename || artifact.name || "") || "artifact");
  const usual = part.text !== undefined ? "txt" : part.data !== undefined ? "json" : "bin";
  const added = part.filename ? "" : `.${extension(essenceOf(part.mediaType)) || usual}`;
  return name + (ext || added);
}

/** `numbers` remembers where the search for a free name left off. */
async function createFile(wanted: string, numbers: Map<string, number>): Promise<{ path: string; handle: FileHandle }> {
  const { dir, name, ext } = parse(wanted);
  for (let number = numbers.get(wanted) ?? 1; ; number++) {
    const path = number === 1 ? wanted : join(dir, `${name}-${number}${ext}`);
    try {
      // "wx" refuses an existing file, and a link too.
      const handle = await open(path, "wx");
      numbers.set(wanted, number + 1);
      return { path, handle };
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    }
  }
}
