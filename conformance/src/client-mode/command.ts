import { spawn } from "node:child_process";
import { once } from "node:events";
import { Runaway } from "../outcomes.js";
import { MAX_ANSWER_BYTES } from "../wire/exchange.js";

/** Sends one message to the agent at `url`, and gives the text of its answer. It rejects unless the agent succeeds. */
export type ClientUnderTest = (url: string, signal: AbortSignal) => Promise<string>;

/** A shell command as a client. It is given the URL in place of `{url}`, or else as its last argument. */
export function commandClient(command: string): ClientUnderTest {
  return async (url, signal) => {
    const line = command.includes("{url}") ? command.replaceAll("{url}", url) : `${command} ${url}`;
    // A process group of its own lets the shell's children be ended with it.
    const grouped = process.platform !== "win32";
    const child = spawn(line, { shell: true, detached: grouped, stdio: ["ignore", "pipe", "pipe"] });
    const flooded = new AbortController();
    const text = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (chunk: string) => {
        if (text[name].length > MAX_ANSWER_BYTES) flooded.abort();
        else text[name] += chunk;
      });
    }
    try {
      const [code] = await once(child, "close", { signal: AbortSignal.any([signal, flooded.signal]) });
      if (code !== 0) throw new Error(`exit status ${code}: ${text.stderr.trim() || text.stdout}`);
      return text.stdout;
    } catch (error) {
      if (!signal.aborted && !flooded.signal.aborted) throw error;
      try {
        process.kill((grouped ? -1 : 1) * (child.pid as number), "SIGKILL");
      } catch {
        // It ended by itself in the meantime.
      }
      throw signal.aborted
        ? signal.reason
        : new Runaway("output that ends", `more than ${MAX_ANSWER_BYTES} characters`);
    }
  };
}
