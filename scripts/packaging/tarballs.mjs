// `npm run tarballs -- FOLDER` packs every package into a folder, for a project to install.
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { resolve } from "node:path";

const [folder, ...rest] = process.argv.slice(2);
if (!folder || rest.length > 0) {
  console.error("Usage: npm run tarballs -- FOLDER");
  process.exit(2);
}

// npm runs scripts at the root, and says in INIT_CWD where the user was.
const destination = resolve(process.env.INIT_CWD, folder);
mkdirSync(destination, { recursive: true });
await import("./prepare.mjs");
const pack = ["pack", "--workspaces", "--loglevel=error", "--pack-destination", destination];
execFileSync(process.execPath, [process.env.npm_execpath, ...pack], { stdio: "inherit" });
