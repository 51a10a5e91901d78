// The packages as `npm pack` makes them, installed outside the checkout.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { builtinModules } from "node:module";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { entryPointsOf, OUTSIDE, projectWith, WORKSPACES, withDependencies } from "../test/packages.js";
import { output, run, temporaryFolder } from "../workspace.js";

const IMPORT = /^(?:import|export)\s(?:[^"';]*\sfrom\s)?"([^".#][^"]*)";|\bimport\("([^".#][^"]*)"\)/gm;

const folder = temporaryFolder();
const packed = new Map();
const tarballsOf = (names) => withDependencies(names).map((name) => join(folder, packed.get(name).filename));

beforeAll(async () => {
  await output("node", ["scripts/packaging/prepare.mjs"]);
  const report = await output("npm", ["pack", "--workspaces", "--json", "--pack-destination", folder]);
  for (const each of Object.values(JSON.parse(report))) packed.set(each.name, each);
});
afterAll(() => rmSync(folder, { recursive: true }));

describe.each(WORKSPACES)("$name", (workspace) => {
  const { name, dependencies = {}, peerDependencies = {} } = workspace;
  const paths = () => packed.get(name).files.map(({ path }) => path);

  test("has a README and the licence, no tests and no side effects", () => {
    expect(paths()).toEqual(expect.arrayContaining(["README.md", "LICENSE"]));
    expect(paths().filter((path) => /\.test\.|tsbuildinfo/.test(path))).toEqual([]);
    expect(workspace.sideEffects).toBe(false);
  });

  test("passes publint and arethetypeswrong", async () => {
    const [tarball] = tarballsOf([name]);
    await output("publint", ["run", tarball, "--strict"]);
    if (entryPointsOf(workspace).length > 0) await output("attw", [tarball, "--profile", "esm-only"]);
  });

  test("declares what its code and its types import", () => {
    const texts = paths()
      .filter((path) => /^dist\/.*\.(js|d\.ts)$/.test(path))
      .map((path) => readFileSync(join(workspace.folder, path), "utf8"));
    const imported = texts.flatMap((text) => [...text.matchAll(IMPORT)].map(([, fixed, lazy]) => fixed ?? lazy));
    const packages = imported.map((specifier) => /^(@[^/]+\/)?[^/]+/.exec(specifier)[0]);
    const known = [name, ...Object.keys(dependencies), ...Object.keys(peerDependencies), ...builtinModules];
    expect([...new Set(packages)].filter((each) => !each.startsWith("node:") && !known.includes(each))).toEqual([]);
  });

  test("installs alone, and each entry point loads or names the optional peer that it needs", async () => {
    const cwd = await projectWith(tarballsOf([name]));
    for (const specifier of entryPointsOf(workspace)) {
      const { stderr } = await run("node", ["--input-type=module", "--eval", `import "${specifier}"`], {
        cwd,
        env: OUTSIDE,
      });
      const [, missing] = /Cannot find package '([^']+)'/.exec(stderr) ?? [];
      if (specifier === name || !(missing in peerDependencies)) expect(stderr, specifier).toBe("");
    }
  });
});

test("the types need nothing else, and carry JSON Schema and OpenAPI", async () => {
  const cwd = await projectWith(tarballsOf(["@a2a-es/types"]));
  expect(readdirSync(join(cwd, "node_modules")).filter((name) => !name.startsWith("."))).toEqual(["@a2a-es"]);
  expect(readdirSync(join(cwd, "node_modules/@a2a-es"))).toEqual(["types"]);
  const script = `const file = (name) => require("@a2a-es/types/schemas/v1/" + name);
    console.log(file("openapi.json").openapi, file("a2a.schema.json").$defs.Task.type)`;
  expect(await output("node", ["--input-type=commonjs", "--eval", script], { cwd })).toBe("3.1.0 object\n");
});

test("the client brings no server, database or gRPC code", async () => {
  const cwd = await projectWith(tarballsOf(["@a2a-es/client"]));
  const ours = ["server", "node", "store-sql", "grpc", "proto"].map((name) => `@a2a-es/${name}`);
  const unwanted = [...ours, "@bufbuild", "@connectrpc", "@grpc", "libsql", "pg"];
  expect(unwanted.filter((name) => existsSync(join(cwd, "node_modules", name)))).toEqual([]);
});
