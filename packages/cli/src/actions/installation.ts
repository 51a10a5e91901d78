// How this command was installed, so that a new project can get the libraries the same way.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join, relative, resolve, sep } from "node:path";

export interface Installation {
  /** What the packages' names follow in an import. An install from git has them all inside `a2a-es`. */
  scope: "a2a-es" | "@a2a-es";
  dependencies: Record<string, string>;
}

const readJson = createRequire(import.meta.url);

/** `home` is the folder of the command's package, and `folder` the new project's. */
export function installationFor(folder: string, home: string): Installation {
  const link = (path: string): string => `file:${relative(folder, path).replaceAll(sep, "/")}`;
  const [project = "", ...inside] = home.split(`${sep}node_modules${sep}`);
  if (inside.length === 0) {
    const dependencies = { "@a2a-es/cli": link(home), "@a2a-es/server": link(join(home, "../server")) };
    return { scope: "@a2a-es", dependencies };
  }

  const ours = Object.entries(dependenciesOf(project))
    .filter(([name]) => name === "a2a-es" || name.startsWith("@a2a-es/"))
    .map(([name, spec]) => [name, spec.startsWith("file:") ? link(resolve(project, spec.slice(5))) : spec]);
  const dependencies = Object.fromEntries(ours);
  if (dependencies["a2a-es"]) return { scope: "a2a-es", dependencies };
  const range = `^${readJson(join(home, "package.json")).version}`;
  return { scope: "@a2a-es", dependencies: { "@a2a-es/cli": range, "@a2a-es/server": range, ...dependencies } };
}

/** A global install has no package.json. */
function dependenciesOf(project: string): Record<string, string> {
  const path = join(project, "package.json");
  const { dependencies, devDependencies } = existsSync(path) ? readJson(path) : {};
  return { ...devDependencies, ...dependencies };
}
