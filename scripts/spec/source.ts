// Gets a schema's text from a file, a checkout of the specification, or a git URL.
import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { output, run, temporaryFolder } from "../workspace.js";
import { InputError } from "./input-error.js";
import { SCHEMA_FILE } from "./stage.js";

/** Where a checkout keeps it: the specification's, its `specification` folder, and one of this project. */
const PLACES = ["specification/a2a.proto", "a2a.proto", SCHEMA_FILE];
const GIT_URL = /^(\w[\w+]*:\/\/|[\w.-]+@[\w.-]+:)/;

export async function readSchema(source: string, cwd: string): Promise<string> {
  const path = resolve(cwd, source);
  if (existsSync(path)) return statSync(path).isDirectory() ? fromFolder(path) : decode(readFileSync(path), source);
  const [, repository = "", ref] = /^([^#]*)(?:#(.+)?)?$/.exec(source) ?? [];
  if (GIT_URL.test(repository) && repository.endsWith(".proto")) {
    throw new InputError("A URL must name a git repository, not a file. Download the file, and give its path.");
  }
  if (GIT_URL.test(repository)) return fromGit(repository.replace(/^git\+/, ""), ref);
  if (existsSync(resolve(cwd, repository))) return fromGit(resolve(cwd, repository), ref);
  throw new InputError(`There is no file or folder ${path}`);
}

function fromFolder(folder: string): string {
  const path = PLACES.map((place) => join(folder, place)).find((each) => existsSync(each));
  if (!path) throw noSchema(folder);
  return decode(readFileSync(path), path);
}

/** Fetches, rather than clones, so that `ref` may be a branch, a tag or a commit. Nothing is checked out or run. */
async function fromGit(repository: string, ref = "HEAD"): Promise<string> {
  const cwd = temporaryFolder();
  try {
    await output("git", ["init", "--quiet", "--bare"], { cwd });
    const { status, stderr } = await run("git", ["fetch", "--quiet", "--depth=1", "--", repository, ref], { cwd });
    if (status !== 0) throw new InputError(`git could not fetch ${ref}:\n${stderr.trim()}`);
    for (const place of PLACES) {
      const file = await run("git", ["show", `FETCH_HEAD:${place}`], { cwd });
      if (file.status === 0) return decode(Buffer.from(file.stdout), place);
    }
    throw noSchema(`The repository at ${ref}`);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

function noSchema(where: string): InputError {
  return new InputError(`${where} has none of ${PLACES.join(", ")}`);
}

function decode(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw new InputError(`${name} is not UTF-8 text`);
  }
}
