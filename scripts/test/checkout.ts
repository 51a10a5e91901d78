// Throwaway copies of this checkout, for tests that change one.
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { ROOT, temporaryFolder } from "../workspace.js";

/** The sources as they are now, committed or not, with nothing installed or built. */
export function copySources() {
  const folder = temporaryFolder();
  const isSource = (path) => !["node_modules", "dist", ".git"].includes(basename(path));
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

/** A hash of each file, by its path. */
export function fingerprints(folder) {
  const files = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !/^(node_modules|dist)$/.test(name));
  const entries = files.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return [[entry.name, createHash("sha256").update(readFileSync(path)).digest("hex")]];
    return Object.entries(fingerprints(path)).map(([inner, hash]) => [`${entry.name}/${inner}`, hash]);
  });
  return Object.fromEntries(entries);
}
