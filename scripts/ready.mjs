// Brings a checkout up to date: installs when the lockfile has changed, then builds.
// Plain JavaScript, because it runs before anything is installed.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

const root = new URL("..", import.meta.url);
const modified = (path) => statSync(new URL(path, root), { throwIfNoEntry: false })?.mtimeMs ?? 0;
// Both steps write to standard error, so that the output of `npm start` is the report alone.
const run = (command) => execSync(command, { cwd: root, stdio: ["ignore", 2, 2] });

try {
  if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
    run("npm install --include=dev --no-save --no-audit --no-fund --loglevel=error");
  }
  run("npm exec --no -- tsc -b");
} catch (error) {
  process.exit(error.status ?? 1);
}
