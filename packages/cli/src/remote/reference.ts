// What --agent-card names.
import { statSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { ConnectionFlags } from "../commands/shared.js";
import { CliError } from "../errors.js";

/** The agent as the client takes it: a file by its URL, so that any file name will do. */
export function sourceOf({ agentCard }: ConnectionFlags): string {
  if (!agentCard) throw new CliError("USAGE", "No agent is named", "Add -a URL, or set A2ACLI_AGENT_CARD");
  const isFile = !agentCard.includes("://") && statSync(agentCard, { throwIfNoEntry: false })?.isDirectory() === false;
  return isFile ? pathToFileURL(agentCard).href : agentCard;
}

export function filePathOf(flags: ConnectionFlags): string | undefined {
  const source = sourceOf(flags);
  return source.startsWith("file:") ? fileURLToPath(source) : undefined;
}

/** With the scheme that the client gives a bare host. */
export function urlOf(flags: ConnectionFlags): string {
  const source = sourceOf(flags).trim();
  const scheme = /^(localhost|127(\.\d+){3}|\[::1\])(:|\/|$)/.test(source) ? "http" : "https";
  return source.includes("://") ? source : `${scheme}://${source}`;
}

/** One spelling for the references to an agent. The scheme counts, as a token for https must not go out over http. */
export function agentKey(flags: ConnectionFlags): string {
  const url = urlOf(flags);
  if (!URL.canParse(url)) return url;
  const { protocol, host, pathname } = new URL(url);
  return `${protocol}//${host}${pathname.replace(/\/(\.well-known\/agent(-card)?\.json)?$/, "")}`;
}
