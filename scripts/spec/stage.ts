// A copy of the schemas, outside the checkout, in which a new one is tried before anything real is touched.
import { cpSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createFileRegistry, type FileRegistry, fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { parse } from "yaml";
import { type Outcome, ROOT, run, temporaryFolder } from "../workspace.js";
import { InputError } from "./input-error.js";

export const SCHEMA_FILE = "proto/lf/a2a/v1/a2a.proto";
export const SCHEMA_PACKAGE = "lf.a2a.v1";

/** `buf breaking` exits with this when it has found something. */
const VIOLATIONS = 100;
/** A file that is no schema at all has several on every line. */
const PROBLEMS_SHOWN = 10;

/** A compiled schema. */
export interface Image {
  path: string;
  registry: FileRegistry;
}

export function generatedFolders(): string[] {
  const { plugins } = parse(readFileSync(join(ROOT, "buf.gen.yaml"), "utf8")) as { plugins: { out: string }[] };
  return plugins.map(({ out }) => out);
}

export class Stage {
  readonly #folder = temporaryFolder();
  #images = 0;

  constructor() {
    for (const path of ["proto", "buf.yaml", "buf.gen.yaml"]) {
      cpSync(join(ROOT, path), join(this.#folder, path), { recursive: true });
    }
    for (const path of ["node_modules", "scripts"]) symlinkSync(join(ROOT, path), join(this.#folder, path), "junction");
  }

  /** Makes `text` the stage's schema. `name` is what errors call it. */
  async compile(text: string, name: string): Promise<Image> {
    writeFileSync(join(this.#folder, SCHEMA_FILE), text);
    const path = join(this.#folder, `${++this.#images}.binpb`);
    const { status, stderr } = await this.#buf("build", "--path", SCHEMA_FILE, "--output", path);
    if (status !== 0) {
      const problems = stderr.replaceAll(SCHEMA_FILE, () => name).split("\n", PROBLEMS_SHOWN);
      throw new InputError(`${name} does not compile:\n${problems.join("\n").trim()}`);
    }
    return { path, registry: createFileRegistry(fromBinary(FileDescriptorSetSchema, readFileSync(path))) };
  }

  /** What `buf breaking` has against the step from one schema to the other. */
  async breaking(before: Image, after: Image): Promise<string[]> {
    const flags = ["--against", before.path, "--exclude-imports", "--error-format", "json"];
    const { status, stdout, stderr } = await this.#buf("breaking", after.path, ...flags);
    if (status !== 0 && status !== VIOLATIONS) throw new Error(`buf breaking failed:\n${stderr}`);
    const lines = stdout.split("\n").filter(Boolean);
    return lines.map((line) => JSON.parse(line).message);
  }

  /** Generates from the schema last compiled. Only if every plugin succeeds do it and its code replace the checkout's. */
  async generateAndAdopt(): Promise<void> {
    const { status, stderr } = await this.#buf("generate");
    if (status !== 0) throw new InputError(`Code could not be generated:\n${stderr.trim()}`);
    for (const path of [SCHEMA_FILE, ...generatedFolders()]) {
      rmSync(join(ROOT, path), { recursive: true, force: true });
      cpSync(join(this.#folder, path), join(ROOT, path), { recursive: true });
    }
  }

  remove(): void {
    rmSync(this.#folder, { recursive: true, force: true });
  }

  #buf(...args: string[]): Promise<Outcome> {
    return run("buf", args, { cwd: this.#folder });
  }
}
