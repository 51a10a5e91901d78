// Brings a checkout up to date: installs when the lockfile has changed, then builds unless given --no-build.
// Plain JavaScript, because it runs before anything is installed.
import { execSync } from "node:child_process";
import { rmSync, statSync } from "node:fs";

const root = new URL("..", import.meta.url);
/** npm writes this when an install is complete. */
const RECEIPT = "node_modules/.package-lock.json";

const modified = (path) => statSync(new URL(path, root), { throwIfNoEntry: false })?.mtimeMs ?? 0;
// Every step writes to standard error, so that the output of `npm start` is the report alone.
const run = (command) => execSync(command, { cwd: root, stdio: ["ignore", 2, 2] });

try {
  // An install with --omit=dev leaves a receipt, but no compiler.
  if (modified(RECEIPT) < modified("package-lock.json") || !modified("node_modules/typescript")) {
    rmSync(new URL(RECEIPT, root), { force: true });
    // No dependency needs its install script, and our own would build twice.
    run("npm install --include=dev --ignore-scripts --no-save --no-audit --no-fund --loglevel=error");
  }
  if (!process.argv.includes("--no-build")) run("npm exec --no -- tsc -b");
} catch (error) {
  if (!error.status) throw error;
  process.exit(error.status);
}
