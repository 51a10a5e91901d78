// Every MUST and SHOULD of specification 1.0.1, and the core of 0.3. A rule that several sections repeat is listed once.
import { BINDING_RULES } from "./bindings.js";
import { CLIENT_RULES } from "./clients.js";
import { DATA_RULES } from "./data-model.js";
import { OPERATION_RULES } from "./operations.js";
import type { Rule } from "./rule.js";
import { SECURITY_RULES } from "./security.js";

const ENTRIES = { ...OPERATION_RULES, ...DATA_RULES, ...BINDING_RULES, ...SECURITY_RULES, ...CLIENT_RULES };

export type RuleId = keyof typeof ENTRIES;

export function ruleById(id: RuleId): Rule {
  return { id, party: id in CLIENT_RULES ? "client" : "server", ...ENTRIES[id] };
}

export const RULES: Rule[] = (Object.keys(ENTRIES) as RuleId[]).map(ruleById);
