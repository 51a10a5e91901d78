// The workspaces, and projects outside the checkout that install them.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { output, ROOT, temporaryFolder } from "../workspace.js";
import { sourceFiles } from "./checkout.js";

export const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

export const WORKSPACES = sourceFiles(ROOT)
  .filter((path) => /^(packages\/[^/]+|conformance)\/package.json$/.test(path))
  .map((path) => ({ ...readJson(ROOT, path), folder: join(ROOT, path, "..") }));

/** What a user imports of a package, other than files. */
export const entryPointsOf = ({ name, exports = {} }) =>
  Object.keys(exports)
    .filter((subpath) => !/\*|\.json$/.test(subpath))
    .map((subpath) => name + subpath.slice(1));

/** The workspaces that installing these brings in. */
export function withDependencies(names) {
  const all = new Set(names);
  for (const name of all) {
    const { dependencies = {} } = WORKSPACES.find((each) => each.name === name);
    for (const needed of Object.keys(dependencies)) if (needed.startsWith("@a2a-es/")) all.add(needed);
  }
  return [...all];
}

/** A user's environment: nothing of this checkout's on the PATH, and none of `npm run`'s settings for it. */
export const OUTSIDE = {
  ...Object.fromEntries(
    Object.keys(process.env)
      .filter((name) =>
        /^(npm_(package|lifecycle|command|config_(local_)?prefix)|VITEST|NODE_ENV|NODE_PATH)/.test(name),
      )
      .map((name) => [name, undefined]),
  ),
  PATH: process.env.PATH.split(":")
    .filter((folder) => !folder.startsWith(ROOT))
    .join(":"),
};

/** A new project with these installed, removed when the test ends. */
export async function projectWith(specs) {
  const cwd = temporaryFolder();
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  await output("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", ...specs], { cwd, env: OUTSIDE });
  return cwd;
}
