// A client as a bundler builds it for a page.
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { ROOT } from "../workspace.js";

export interface Bundle {
  /** Each chunk's code, by its URL path. The entry is `/main.js`. */
  files: Map<string, string>;
  /** What the page loads before it runs, minified and gzipped: the entry and its static imports, each on its own. */
  eagerBytes: number;
  /** The minified bytes that each source file adds to that. */
  inputs: Record<string, number>;
}

export async function browserBundle(source: string): Promise<Bundle> {
  const { outputFiles, metafile } = await build({
    stdin: { contents: source, resolveDir: ROOT },
    absWorkingDir: ROOT,
    outdir: "out",
    entryNames: "main",
    format: "esm",
    platform: "browser",
    bundle: true,
    splitting: true,
    minify: true,
    metafile: true,
    write: false,
  });
  const urlPath = (path: string): string => `/${path.split(/[\\/]/).at(-1)}`;
  const files = new Map(outputFiles.map(({ path, text }) => [urlPath(path), text]));

  const eager = new Set(["out/main.js"]);
  const inputs: Bundle["inputs"] = {};
  for (const chunk of eager) {
    const output = metafile.outputs[chunk];
    for (const { path, kind } of output?.imports ?? []) if (kind === "import-statement") eager.add(path);
    for (const [path, { bytesInOutput }] of Object.entries(output?.inputs ?? {})) inputs[path] = bytesInOutput;
  }
  const eagerBytes = [...eager].reduce(
    (sum, chunk) => sum + gzipSync(files.get(urlPath(chunk)) ?? "", { level: 9 }).length,
    0,
  );
  return { files, eagerBytes, inputs };
}
