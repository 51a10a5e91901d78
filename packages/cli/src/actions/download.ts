import { isTerminal } from "@a2a-es/core";
import type { AgentFlags } from "../commands/shared.js";
import { CliError } from "../errors.js";
import { say } from "../output/diagnostics.js";
import { Printer } from "../output/printer.js";
import { printHead } from "../output/task.js";
import { withAgent } from "../remote/command.js";
import { plainName, saveArtifacts } from "./save-artifacts.js";

export interface DownloadFlags extends AgentFlags {
  dir?: string;
  fetchUrls?: boolean;
}

export function download(id: string, flags: DownloadFlags): Promise<void> {
  const out = new Printer(flags);
  return withAgent(flags, async (client, signal) => {
    const task = await client.getTask({ id, historyLength: 0 }, { signal });
    if (!task.artifacts?.length) say("warning", "The task has no artifacts");
    else if (!isTerminal(task.status.state))
      say("warning", "The task has not ended, so its artifacts may be incomplete");

    const fetchUrl = async (url: string) =>
      flags.fetchUrls ? fetchFile(url, signal) : void say("warning", `Left out ${url}: add --fetch-urls to fetch it`);
    const asText = flags.output === "text";
    if (asText) printHead(out, task);
    for await (const path of saveArtifacts(task.artifacts ?? [], { folder: flags.dir ?? plainName(id), fetchUrl })) {
      if (asText) out.field("Saved", path);
      else say("note", `Saved ${path}`);
    }
    out.result(task, () => {});
  });
}

/** Without credentials, as the URL may be anyone's. */
async function fetchFile(url: string, signal: AbortSignal): Promise<AsyncIterable<Uint8Array> | undefined> {
  const response = await fetch(url, { signal }).catch((error) => {
    throw new CliError("UNREACHABLE", `Could not fetch ${url}: ${(error.cause ?? error).message}`);
  });
  if (response.ok && response.body) return response.body;
  throw new CliError("INTERNAL", `Could not fetch ${url}: HTTP ${response.status}`);
}
