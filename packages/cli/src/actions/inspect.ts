import type { AgentFlags } from "../commands/shared.js";
import { startInspector } from "../inspector/server.js";
import { openBrowser } from "../loopback.js";
import { Printer } from "../output/printer.js";
import { warnIfInsecure } from "../remote/command.js";

export interface InspectFlags extends AgentFlags {
  port: number;
  open: boolean;
  jwks?: string;
}

export async function inspect(ref: string | undefined, flags: InspectFlags): Promise<void> {
  warnIfInsecure(flags);
  const { url } = await startInspector({ ...flags, agentCard: ref ?? flags.agentCard });
  const out = new Printer({ ...flags, stream: true });
  out.result({ url }, () => out.field("Inspector", url));
  if (flags.open) await openBrowser(url);
}
