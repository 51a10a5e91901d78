// The page's files: its HTML and CSS, its scripts as tsc wrote them, and the few modules of core that they import.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { extname } from "node:path";
import { pathToFileURL } from "node:url";
import { contentType } from "mime-types";

const STATIC = new URL("../../static/inspector/", import.meta.url);

const FOLDERS: [names: RegExp, folder: URL][] = [
  [/^\/([a-z-]+\.(?:html|css|svg))$/, STATIC],
  [/^\/app\/((?:words|inspector\/protocol|inspector\/page\/[a-z-]+)\.js)$/, new URL("../../dist/", import.meta.url)],
  [/^\/core\/([a-z\d-]+\.js)$/, new URL(".", pathToFileURL(createRequire(import.meta.url).resolve("@a2a-es/core")))],
];

const [, importMap = ""] =
  /<script type="importmap">(.*?)<\/script>/s.exec(readFileSync(new URL("index.html", STATIC), "utf8")) ?? [];

/** The page runs only its own scripts, loads nothing from elsewhere, and cannot turn a string into markup. */
export const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  `script-src 'self' 'sha256-${createHash("sha256").update(importMap.replaceAll("\r\n", "\n")).digest("base64")}'`,
  "style-src 'self'",
  "img-src 'self' data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

export async function assetAt(path: string): Promise<{ type: string; bytes: Buffer } | undefined> {
  for (const [names, folder] of FOLDERS) {
    const [, name] = names.exec(path === "/" ? "/index.html" : path) ?? [];
    const bytes = name && (await readFile(new URL(name, folder)).catch(() => undefined));
    if (bytes) return { type: contentType(extname(name)) as string, bytes };
  }
  return undefined;
}
