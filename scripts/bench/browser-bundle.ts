// A client as a bundler builds it for a page.
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { ROOT } from "../workspace.js";

/** The modules that the client loads only for an agent that needs them. */
export const ON_DEMAND = {
  rest: "packages/client/dist/on-demand/rest.js",
  v03: "packages/client/dist/on-demand/v03.js",
};

export interface Bundle {
  /** Each chunk's code, by its URL path. The entry is `/main.js`. */
  files: Map<string, string>;
  /** What the page loads, minified and gzipped, each file on its own. */
  bytes: number;
  /** The URL paths of those files. */
  loaded: string[];
}

/** The page loads the entry and its static imports, and likewise each module of `onDemand`, given by its path. */
export async function browserBundle(source: string, onDemand: string[] = []): Promise<Bundle> {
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

  const chunkOf = (module: string): string => {
    const [chunk] = Object.entries(metafile.outputs).find(([, { entryPoint }]) => entryPoint === module) ?? [];
    if (!chunk) throw new Error(`The bundle does not load ${module} on demand`);
    return chunk;
  };
  const chunks = new Set(["out/main.js", ...onDemand.map(chunkOf)]);
  for (const chunk of chunks) {
    for (const { path, kind } of metafile.outputs[chunk]?.imports ?? [])
      if (kind === "import-statement") chunks.add(path);
  }
  const loaded = [...chunks].map(urlPath);
  const bytes = loaded.reduce((sum, path) => sum + gzipSync(files.get(path) ?? "", { level: 9 }).length, 0);
  return { files, bytes, loaded };
}
