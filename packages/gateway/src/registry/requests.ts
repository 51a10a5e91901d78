// Reads and vets what callers send to the registry.
import { type FoundCard, findCard, negotiate } from "@a2a-es/client";
import { A2AError, invalidParams, type Principal } from "@a2a-es/core";
import type { OutboundGuard } from "@a2a-es/node";
import { z } from "zod";
import type { RegistryOptions } from "../options.js";
import type { Registration, Search } from "./api.js";
import { nameProblem, type StoredEntry } from "./entry.js";
import { LABELLED, wordsIn } from "./terms.js";

/** Every instance holds every card in memory. */
export const MAX_CARD_BYTES = 256 * 1024;
const MAX_INTERFACES = 32;
const MAX_CONDITIONS = 32;
const FETCH_TIMEOUT_MS = 10_000;

const registration: z.ZodType<Registration> = z.strictObject({
  name: z.string().optional(),
  url: z.url({ protocol: /^https?$/, error: "expected an http or https URL" }).optional(),
  card: z.looseObject({}).optional(),
  readers: z.array(z.string()).max(1000).optional(),
  heartbeats: z.boolean().optional(),
});

const heartbeat = z.object({ name: z.string() });

const LISTS: readonly string[] = [...LABELLED, "owners"];

const search = z.strictObject({
  ...Object.fromEntries(LISTS.map((field) => [field, z.array(z.string()).max(MAX_CONDITIONS).optional()])),
  q: z
    .string()
    .refine((text) => wordsIn(text).length <= MAX_CONDITIONS, `expected at most ${MAX_CONDITIONS} words`)
    .optional(),
  all: z.stringbool().optional(),
  trusted: z.stringbool().optional(),
  pageSize: z.coerce.number().int().min(1).max(100).optional(),
  pageToken: z.string().optional(),
});

function read<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const { data, error } = schema.safeParse(input);
  const [issue] = error?.issues ?? [];
  if (issue) throw invalidParams(z.core.toDotPath(issue.path), issue.message);
  return data as Value;
}

export function readHeartbeat(body: unknown): string {
  return read(heartbeat, body).name;
}

/** `others` are the parameters that carry credentials. */
export function readSearch(query: string, others: readonly string[]): Search {
  const parameters = new URLSearchParams([...new URLSearchParams(query)].filter(([, value]) => value !== ""));
  const names = [...parameters.keys()].filter((name) => !others.includes(name));
  const values = names.map((name) => [name, LISTS.includes(name) ? parameters.getAll(name) : parameters.get(name)]);
  return read(search, Object.fromEntries(values));
}

export interface Vetting extends Pick<RegistryOptions, "verify"> {
  guard: OutboundGuard;
}

/** The guard is asked here for a prompt answer. What makes it safe is that it is asked again on each connection. */
export async function readRegistration(
  body: unknown,
  { id: owner }: Principal,
  vetting: Vetting,
): Promise<{ name: string; entry: StoredEntry }> {
  const given = read(registration, body);
  const { url, readers, heartbeats = true } = given;
  if ((url === undefined) === (given.card === undefined)) throw invalidParams("", "expected either url or card");
  const field = url ? "url" : "card";
  const found = await vettedCard(url ? new URL(url) : (given.card as object), vetting).catch((error) => {
    throw error instanceof A2AError ? invalidParams(field, error.message) : error;
  });
  const name = given.name ?? wordsIn(found.card.name).join("-");
  const problem = nameProblem(name);
  if (problem) throw invalidParams("name", problem);
  return { name, entry: { owner, card: found.card, cardUrl: found.url, readers, heartbeats } };
}

async function vettedCard(source: URL | object, { guard, verify }: Vetting): Promise<FoundCard> {
  const refuse = (problem: string | undefined): void => {
    if (problem) throw new A2AError("INVALID_PARAMS", problem);
  };
  if (source instanceof URL) refuse(await guard.refusal(source));
  const options = { lookupFor: guard.lookupFor, cache: false, retries: 0, timeoutMs: FETCH_TIMEOUT_MS, verify };
  const found = await findCard(source, options);
  if (JSON.stringify(found.card).length > MAX_CARD_BYTES) refuse(`a card may have at most ${MAX_CARD_BYTES} bytes`);
  const origins = new Set(negotiate(found, {}).map(({ origin }) => origin));
  if (origins.size > MAX_INTERFACES) refuse(`a card may name at most ${MAX_INTERFACES} origins`);
  refuse((await Promise.all([...origins].map(guard.refusal))).find(Boolean));
  return found;
}
