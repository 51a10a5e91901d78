import type { Command, Option } from "commander";
import type { AgentFlags } from "../commands/shared.js";
import { settingsOf, variableOf } from "../configuration.js";
import { Printer } from "../output/printer.js";
import { REDACTED } from "../output/secrets.js";
import { loginFiles } from "../remote/logins.js";

const SECRET = ["bearer", "api-key", "basic", "svc-param"];

export function showConfig(command: Command): void {
  const out = new Printer(command.opts<AgentFlags>());
  const settings = settingsOf(command).map((option) => {
    const source = command.getOptionValueSource(option.attributeName()) ?? "default";
    const value = shown(option, command.getOptionValue(option.attributeName()));
    return { name: option.name(), variable: variableOf(option), value, source: source === "cli" ? "flag" : source };
  });
  const logins = loginFiles();
  out.result({ settings, logins }, () => {
    for (const { name, value, source } of settings) out.field(name, `${value ?? "unset"} (${source})`);
    for (const path of logins) out.field("login", path);
  });
}

function shown(option: Option, value: unknown): unknown {
  if (value === undefined) return option.isBoolean() ? false : null;
  if (SECRET.includes(option.name())) return REDACTED;
  return option.flags.endsWith("<duration>") ? `${value}ms` : value;
}
