// Which scopes a call needs: those of its operation, and for a message those of its skill.
import { A2AError, invalidParams, type Message, type OperationName, type Principal } from "@a2a-es/core";
import { quoted } from "@a2a-es/core/binding";
import type { AgentProfile } from "../agent.js";
import { sendOf } from "../card-checks.js";
import { REALM } from "./scheme.js";

/** By operation. `*` stands for each one that is not listed; a stream falls back on its unary twin first. */
export type OperationScopes = { readonly [Name in OperationName | "*"]?: readonly string[] };

/** Without this, listing only `sendMessage` would leave the same power open under another name. */
const TWINS: { [Name in OperationName]?: OperationName } = {
  sendStreamingMessage: "sendMessage",
  sendMessage: "sendStreamingMessage",
  subscribeToTask: "getTask",
};

/** The skill that a message is for: `skillId` in its metadata. An agent whose skills differ in scopes must go by this. */
export function skillOf({ message }: { message: Message }): string | undefined {
  const id = message.metadata?.skillId;
  return typeof id === "string" ? id : undefined;
}

export function operationScopes(scopes: OperationScopes | undefined, method: OperationName): readonly string[] {
  return scopes?.[method] ?? scopes?.[TWINS[method] ?? "*"] ?? scopes?.["*"] ?? [];
}

export type ScopePolicy = Pick<AgentProfile, "scopes" | "skills">;

export function needsScopes({ scopes = {}, skills = [] }: ScopePolicy): boolean {
  return Object.keys(scopes).length > 0 || skills.some((skill) => skill.scopes?.length);
}

export function checkScopes(
  policy: ScopePolicy,
  method: OperationName,
  request: unknown,
  principal: Principal | undefined,
): void {
  const message = sendOf(method, request)?.message;
  const needed = new Set([...operationScopes(policy.scopes, method), ...(message ? skillScopes(policy, message) : [])]);
  const lacking = [...needed].filter((scope) => !principal?.scopes?.includes(scope));
  if (lacking.length === 0) return;
  const unnamed = message && skillOf({ message }) === undefined && policy.skills?.some((skill) => skill.scopes?.length);
  const hint = unnamed ? ". A message that names no skill in metadata.skillId needs the scopes of all of them" : "";
  throw new A2AError("PERMISSION_DENIED", `This call needs the scope ${lacking.join(" and ")}${hint}`, {
    metadata: { scopes: lacking.join(" ") },
    // RFC 6750, section 3.1.
    challenge: `Bearer ${REALM}, error="insufficient_scope", scope="${[...needed].join(" ")}"`,
  });
}

function skillScopes({ skills = [] }: ScopePolicy, message: Message): readonly string[] {
  const id = skillOf({ message });
  if (id === undefined) return skills.flatMap((skill) => skill.scopes ?? []);
  const skill = skills.find((each) => each.id === id);
  if (!skill) throw invalidParams("message.metadata.skillId", `the agent has no skill ${quoted(id)}`);
  return skill.scopes ?? [];
}
