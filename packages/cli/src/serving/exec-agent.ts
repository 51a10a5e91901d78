// Any program as an agent: a message is its standard input, and its standard output is the task's artifact.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { A2AError, type Agent, agent, bytesOf, fail, type Outputs, type Turn } from "@a2a-es/server";

const MAX_RUNNING = 16;
/** How long a canceled program gets to end by itself. */
const GRACE_MS = 2000;

export interface ExecOptions {
  /** A shell command line. It is the operator's own, and nothing of a caller's is ever added to it. */
  command: string;
  name?: string;
  description?: string;
}

export function execAgent({ command, name, description }: ExecOptions): Agent {
  const running = new Set<ChildProcess>();
  process.once("exit", () => {
    for (const child of running) signalGroup(child, "SIGKILL");
  });

  async function* run(input: Buffer, signal: AbortSignal): Outputs {
    signal.throwIfAborted();
    // In a group of its own, so that a cancel reaches whatever the shell has started.
    const child = spawn(command, {
      shell: true,
      detached: process.platform !== "win32",
      stdio: ["pipe", "pipe", "inherit"],
    });
    await once(child, "spawn");
    running.add(child);
    const closed = new Promise<number | null>((resolve) => child.once("close", resolve));
    const stop = (): void => {
      signalGroup(child, "SIGTERM");
      setTimeout(() => signalGroup(child, "SIGKILL"), GRACE_MS).unref();
    };
    signal.addEventListener("abort", stop);
    void closed.then(() => running.delete(child));
    // A program need not read its input.
    child.stdin.on("error", () => {}).end(input);
    try {
      yield* child.stdout.setEncoding("utf8");
      const status = await closed;
      if (status !== 0)
        return fail(status === null ? "The program was stopped" : `The program ended with status ${status}`);
    } finally {
      signal.removeEventListener("abort", stop);
      if (running.has(child) && !signal.aborted) stop();
    }
  }

  // The card says nothing of the command, which may hold paths and secrets.
  const profile = {
    name: name ?? "Program",
    description: description ?? "Runs a program on each message, and answers with its output",
    outputModes: ["text/plain"],
    concurrency: MAX_RUNNING,
  };
  return agent(profile, (turn) => run(inputOf(turn), turn.signal));
}

/** The parts in order: text and JSON as lines, and files as they are. */
function inputOf({ message }: Turn): Buffer {
  const pieces = message.parts.map((part) => {
    if (part.url !== undefined)
      throw new A2AError("CONTENT_TYPE_NOT_SUPPORTED", "This agent does not fetch files: send their bytes");
    return bytesOf(part) ?? Buffer.from((part.text ?? JSON.stringify(part.data)).replace(/(?<!\n)$/, "\n"));
  });
  return Buffer.concat(pieces);
}

function signalGroup(child: ChildProcess, signal: NodeJS.Signals): void {
  try {
    process.kill(-(child.pid as number), signal);
  } catch {
    // The group has ended, or this is Windows, which has none.
    child.kill(signal);
  }
}
