// The checkout that the scripts work on, and running programs in it.
import { execFile } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

export interface Outcome {
  status: number;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  timeout?: number;
}

/** Runs a program, found among the checkout's tools or on the PATH. It rejects only if there is no exit status. */
export function run(program: string, args: string[], options: RunOptions = {}): Promise<Outcome> {
  const PATH = [join(ROOT, "node_modules/.bin"), process.env.PATH].join(delimiter);
  const settings = { cwd: ROOT, maxBuffer: 2 ** 28, ...options, env: { ...process.env, PATH, ...options.env } };
  return new Promise((resolve, reject) => {
    execFile(program, args, settings, (error, stdout, stderr) => {
      if (error && typeof error.code !== "number") reject(error);
      else resolve({ status: Number(error?.code ?? 0), stdout, stderr });
    });
  });
}

/** The output of a program that must succeed. */
export async function output(program: string, args: string[], options?: RunOptions): Promise<string> {
  const { status, stdout, stderr } = await run(program, args, options);
  if (status !== 0) throw new Error(`${program} ${args.join(" ")} exited with ${status}:\n${stdout}${stderr}`);
  return stdout;
}

export function temporaryFolder(): string {
  return mkdtempSync(join(tmpdir(), "a2a-es-"));
}
