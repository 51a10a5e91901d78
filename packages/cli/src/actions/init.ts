import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CliError } from "../errors.js";
import { shellWord } from "../output/escape.js";
import { COMMAND } from "../output/next-step.js";
import { installationFor } from "./installation.js";

const HOME = fileURLToPath(new URL("../..", import.meta.url));

function projectFiles(folder: string): Record<string, string> {
  // npm follows a relative path from where the project really is.
  const { scope, dependencies } = installationFor(realpathSync(folder), HOME);
  const manifest = {
    private: true,
    type: "module",
    scripts: { start: "a2a-es serve agent.ts", test: "a2a-es conformance http://127.0.0.1:3000" },
    dependencies,
  };
  const compilerOptions = { target: "ES2023", module: "NodeNext", strict: true, noEmit: true, skipLibCheck: true };
  const json = (value: object): string => `${JSON.stringify(value, undefined, 2)}\n`;
  return {
    "agent.ts": readFileSync(join(HOME, "static/template/agent.ts"), "utf8").replace("@a2a-es", scope),
    "package.json": json(manifest),
    "tsconfig.json": json({ compilerOptions }),
    ".gitignore": "node_modules/\n.env\n*.sqlite*\n",
  };
}

/** Adds to a project that is already there, and replaces nothing. */
export function init(folder: string): void {
  const agent = join(folder, "agent.ts");
  if (existsSync(agent))
    throw new CliError("USAGE", `${agent} already exists`, "Name another folder: a2a-es init FOLDER");
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(projectFiles(folder))) {
    const path = join(folder, name);
    const isNew = !existsSync(path);
    if (isNew) writeFileSync(path, content, { flag: "wx" });
    console.log(`${isNew ? "Created" : "Kept"}: ${path}`);
  }
  console.log(`Serve: ${COMMAND} serve ${shellWord(agent)}`);
  console.log(`Talk: ${COMMAND} chat localhost:3000`);
  console.log(`Test: ${COMMAND} conformance http://127.0.0.1:3000`);
}
