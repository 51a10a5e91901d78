import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CliError } from "../errors.js";
import { shellWord } from "../output/escape.js";

function packaged(path: string): string {
  return readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
}

function projectFiles(): Record<string, string> {
  const { version, dependencies } = JSON.parse(packaged("package.json"));
  const manifest = {
    private: true,
    type: "module",
    scripts: { start: "a2a-es serve agent.ts", test: "a2a-es conformance http://127.0.0.1:3000" },
    dependencies: { "@a2a-es/cli": `^${version}`, "@a2a-es/server": dependencies["@a2a-es/server"] },
  };
  const compilerOptions = { target: "ES2023", module: "NodeNext", strict: true, noEmit: true, skipLibCheck: true };
  const json = (value: object): string => `${JSON.stringify(value, undefined, 2)}\n`;
  return {
    "agent.ts": packaged("static/template/agent.ts"),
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
  for (const [name, content] of Object.entries(projectFiles())) {
    const path = join(folder, name);
    const isNew = !existsSync(path);
    if (isNew) writeFileSync(path, content, { flag: "wx" });
    console.log(`${isNew ? "Created" : "Kept"}: ${path}`);
  }
  console.log(`Serve: a2a-es serve ${shellWord(agent)}`);
  console.log("Talk: a2a-es chat localhost:3000");
  console.log("Test: a2a-es conformance http://127.0.0.1:3000");
}
