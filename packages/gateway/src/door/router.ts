// Which agents a router offers a new conversation to, and what its card says.
import { type AgentCard, type AgentSkill, invalidParams, type SendMessageRequest, textOf } from "@a2a-es/core";
import { quoted } from "@a2a-es/core/binding";
import { skillOf } from "@a2a-es/server";
import { ANY_MEDIA } from "@a2a-es/server/proxy";
import type { RouterOptions, Selector } from "../options.js";
import type { Catalogue } from "../registry/catalogue.js";
import { type Entry, isHealthy, isReader, isTrusted } from "../registry/entry.js";
import type { Chooser } from "./sending.js";

/** The choice is among the first of those that qualify, by name. */
const MAX_CANDIDATES = 1000;
const MAX_ATTEMPTS = 5;
const MAX_SKILLS = 200;
/** A pattern sees no more of a message, which bounds what a slow one can cost. */
const MATCHED_CHARACTERS = 4096;
const MAX_TURNS = 10_000;

function select(
  catalogue: Catalogue,
  { among = {}, owners = [] }: RouterOptions,
  filters: Selector[],
  accept: (entry: Entry) => boolean,
): Entry[] {
  return catalogue.search({
    filters: [among, ...filters],
    limit: MAX_CANDIDATES,
    accept: (entry) => isTrusted(entry, owners) && accept(entry),
  });
}

/** What the caller asks for: `skillId` and `tag` in the message's metadata, and webhooks. */
function needsOf({ message, configuration }: SendMessageRequest): Selector {
  const tag = message.metadata?.tag;
  if (tag !== undefined && typeof tag !== "string") throw invalidParams("message.metadata.tag", "expected a string");
  const capability = configuration?.taskPushNotificationConfig && "pushNotifications";
  return { skill: skillOf({ message }), tag, capability };
}

export function routing(options: RouterOptions): Chooser {
  const { rules = [], choose } = options;
  const patterns = rules.map(({ pattern }) => (typeof pattern === "string" ? new RegExp(pattern, "iu") : pattern));
  /** Each kind of message takes its own turns: with one count, two kinds that alternate would each keep to one agent. */
  const turns = new Map<string, number>();

  return async (request, { catalogue, context: { principal } }) => {
    const { message } = request;
    const text = patterns.length > 0 ? textOf(message).slice(0, MATCHED_CHARACTERS) : "";
    const rule = patterns.findIndex((pattern) => text.search(pattern) >= 0);
    const needs = needsOf(request);
    const filters = [rules[rule]?.to ?? {}, needs];
    const now = Date.now();
    const candidates = select(
      catalogue,
      options,
      filters,
      (entry) => isHealthy(entry, now) && isReader(entry, principal),
    );
    if (candidates.length === 0) {
      const named = needs.skill ?? needs.tag;
      if (named && select(catalogue, options, filters, (entry) => isReader(entry, principal)).length === 0)
        throw invalidParams("message.metadata", `no agent here has the skill or tag ${quoted(String(named))}`);
      return [];
    }

    const chosen = await choose?.(
      candidates.map(({ name, card }) => ({ name, card })),
      { message, principal },
    );
    if (chosen !== undefined) return [chosen].flat().map((name) => candidateNamed(candidates, name));
    const kind = `${rule} ${candidates[0]?.name} ${candidates.at(-1)?.name} ${candidates.length}`;
    const first = (turns.get(kind) ?? 0) % candidates.length;
    if (turns.size > MAX_TURNS) turns.clear();
    turns.set(kind, first + 1);
    return [...candidates.slice(first, first + MAX_ATTEMPTS), ...candidates.slice(0, first)].slice(0, MAX_ATTEMPTS);
  };
}

function candidateNamed(candidates: Entry[], name: string): Entry {
  const entry = candidates.find((each) => each.name === name);
  if (!entry) throw new Error(`A router's choose gave ${quoted(name)}, which is not one of its candidates`);
  return entry;
}

/** It has the skills of those of its agents that everyone may see. The server adds its interfaces. */
export function routerCard(name: string, options: RouterOptions, catalogue: Catalogue): AgentCard {
  const { description = "Passes each conversation to a suitable agent" } = options;
  const skills = new Map<string, AgentSkill>();
  for (const { card } of select(catalogue, options, [], ({ readers }) => !readers)) {
    for (const skill of card.skills) if (skills.size < MAX_SKILLS && !skills.has(skill.id)) skills.set(skill.id, skill);
  }
  return {
    name,
    description,
    version: "1.0.0",
    supportedInterfaces: [],
    capabilities: { streaming: true, pushNotifications: true },
    defaultInputModes: ANY_MEDIA,
    defaultOutputModes: ANY_MEDIA,
    skills: skills.size > 0 ? [...skills.values()] : [{ id: "default", name, description, tags: ["router"] }],
  };
}
