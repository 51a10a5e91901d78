// Throwaway copies of this checkout, for tests that change one.
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { output, ROOT, temporaryFolder } from "../workspace.js";

const NOT_SOURCE = ["node_modules", "dist", ".git"];

/** The sources as they are now, committed or not, with nothing installed or built. */
export function copySources() {
  const folder = temporaryFolder();
  const isSource = (path) => !NOT_SOURCE.includes(basename(path));
  cpSync(ROOT, folder, { recursive: true, filter: (path) => path === ROOT || isSource(path) });
  return folder;
}

/** A copy that borrows this checkout's dependencies, but has its own workspaces. */
export function copyCheckout() {
  const folder = copySources();
  mkdirSync(join(folder, "node_modules"));
  for (const name of readdirSync(join(ROOT, "node_modules"))) {
    const [from, to] = [ROOT, folder].map((base) => join(base, "node_modules", name));
    // The links to the workspaces are relative, and npm's receipt must be newer than the copied lockfile.
    if (name === "@a2a-es" || name === ".package-lock.json")
      cpSync(from, to, { recursive: true, verbatimSymlinks: true });
    else symlinkSync(from, to, "junction");
  }
  return folder;
}

/** The paths of a checkout's own files. */
export function sourceFiles(folder) {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !NOT_SOURCE.includes(name))
    .flatMap((entry) =>
      entry.isDirectory() ? sourceFiles(join(folder, entry.name)).map((path) => `${entry.name}/${path}`) : entry.name,
    );
}

/** A hash of each of those files, by its path. */
export function fingerprints(folder) {
  const hashOf = (path) =>
    createHash("sha256")
      .update(readFileSync(join(folder, path)))
      .digest("hex");
  return Object.fromEntries(sourceFiles(folder).map((path) => [path, hashOf(path)]));
}

/** Commits all that is in a folder, and makes it a repository if it is none. */
export async function commitAll(cwd) {
  const author = ["-c", "user.name=test", "-c", "user.email=test@localhost"];
  await output("git", ["init", "--quiet", "--initial-branch=main"], { cwd });
  await output("git", ["add", "--all"], { cwd });
  await output("git", [...author, "commit", "--no-gpg-sign", "--no-verify", "--message", "Test"], { cwd });
}
