// Writes what packing needs beside the build: each package's licence, and the root package's entry points.
// An install from git gets the root package with the others bundled inside it, where only it can import them. So it
// offers each of their entry points under its own name: `@a2a-es/client/auth` as `a2a-es/client/auth`.
import { copyFileSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));
const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

rmSync(join(root, "dist"), { recursive: true, force: true });
for (const name of Object.keys(manifestIn(root).dependencies)) {
  const folder = join(root, "node_modules", name);
  copyFileSync(join(root, "LICENSE"), join(folder, "LICENSE"));
  const modules = Object.keys(manifestIn(folder).exports ?? {}).filter((subpath) => !/\*|\.json$/.test(subpath));
  for (const specifier of modules.map((subpath) => name + subpath.slice(1))) {
    const stem = join(root, "dist", specifier.replace("@a2a-es/", ""));
    mkdirSync(dirname(stem), { recursive: true });
    for (const extension of [".js", ".d.ts"]) writeFileSync(stem + extension, `export * from "${specifier}";\n`);
  }
}

// esbuild's install script makes its command a hard link, and npm drops hard links when it unpacks the bundle.
const esbuild = join(root, "node_modules/esbuild/bin/esbuild");
if (statSync(esbuild, { throwIfNoEntry: false })?.nlink > 1) {
  copyFileSync(esbuild, `${esbuild}.copy`);
  renameSync(`${esbuild}.copy`, esbuild);
}
