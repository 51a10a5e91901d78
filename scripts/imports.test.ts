// Imports run one way, and each is declared in its package's manifest.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

/** A package may import only from those in earlier rows. */
const LAYERS = [
  ["types"],
  ["proto", "core"],
  ["sse"],
  ["jsonrpc", "rest", "grpc"],
  ["compat-v03"],
  ["server", "client"],
  ["node", "store-sql"],
  ["gateway", "conformance"],
  ["cli"],
];

const root = new URL("../", import.meta.url);
const layerOf = (name) => LAYERS.findIndex((layer) => layer.includes(name));
const folders = [
  ...readdirSync(new URL("packages", root)).map((name) => [name, `packages/${name}/`]),
  ["conformance", "conformance/"],
];

/** The packages that a folder's sources import, outside comments and the text of scaffolded files. */
function importsOf(folder) {
  const sources = readdirSync(new URL(`${folder}src`, root), { recursive: true }).filter((file) =>
    /(?<!\.test)\.ts$/.test(file),
  );
  const code = sources.map((file) => readFileSync(new URL(`${folder}src/${file}`, root), "utf8")).join("\n");
  const bare = code.replace(/\/\*\*[\s\S]*?\*\//g, "").replace(/= `import[^`]*`/g, "");
  return new Set([...bare.matchAll(/(?:from |import\()"@a2a-es\/([\w-]+)/g)].map(([, name]) => name));
}

test.each(folders)("%s", (name, folder) => {
  const { dependencies, peerDependencies } = JSON.parse(readFileSync(new URL(`${folder}package.json`, root), "utf8"));
  const declared = Object.keys({ ...dependencies, ...peerDependencies });
  const imported = [...importsOf(folder)];
  expect(layerOf(name)).toBeGreaterThanOrEqual(0);
  expect(imported.filter((other) => layerOf(other) >= layerOf(name))).toEqual([]);
  expect(imported.filter((other) => !declared.includes(`@a2a-es/${other}`))).toEqual([]);
});
