// Bearer tokens that are kept in the store, so that they can be issued and revoked while servers run.
import { sha256 } from "@a2a-es/core/binding";
import type { Records } from "../store/records.js";
import type { TaskStore } from "../store/task-store.js";
import type { AuthScheme } from "./scheme.js";
import { equalInConstantTime } from "./secrets.js";
import { bearerScheme, type Named } from "./simple-schemes.js";

export interface NewToken {
  /** The principal's id. Tokens of one name share their tasks, so a token can be replaced without losing them. */
  name: string;
  /** The only tenant that it is good for. Default: all. */
  tenant?: string;
  scopes?: string[];
}

export interface TokenInfo extends NewToken {
  /** The token's first characters, which identify it and are no secret. */
  prefix: string;
  createdAt: string;
  /** To the minute. */
  lastUsedAt?: string;
}

/** A token is 256 random bits, so a plain hash is as good as a slow one. */
type Stored = TokenInfo & { hash: string };

const COLLECTION = "a2a.tokens";
const TOKEN = /^(a2a_[0-9a-f]{12})_[0-9a-f]{64}$/;
const USE_RECORDED_EVERY_MS = 60_000;
/** Many streams with one token share one look at the store for this long. */
const RECHECK_SHARED_MS = 1000;

function randomHex(bytes: number): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) => byte.toString(16).padStart(2, "0")).join(
    "",
  );
}

/** Makes a token. This is the only time that its secret can be had: the store keeps a hash. */
export async function createToken(
  store: TaskStore,
  { name, tenant, scopes }: NewToken,
): Promise<TokenInfo & { token: string }> {
  if (!name) throw new TypeError("A token needs a name");
  if (tenant === "")
    throw new TypeError("A token's tenant cannot be empty: leave it out for a token that is good for all");
  const info = { prefix: `a2a_${randomHex(6)}`, name, tenant, scopes, createdAt: new Date().toISOString() };
  const token = `${info.prefix}_${randomHex(32)}`;
  const created = await store.records<Stored>(COLLECTION).create(info.prefix, { ...info, hash: await sha256(token) });
  return created ? { ...info, token } : createToken(store, info);
}

export async function listTokens(store: TaskStore): Promise<TokenInfo[]> {
  const tokens: TokenInfo[] = [];
  for (;;) {
    const page = await store.records<Stored>(COLLECTION).list({ after: tokens.at(-1)?.prefix });
    if (page.length === 0) return tokens.sort((a, b) => a.createdAt.localeCompare(b.createdAt));
    tokens.push(...page.map(({ value: { hash, ...info } }) => info));
  }
}

/** Takes a token or its prefix. False when there is no such token. */
export function revokeToken(store: TaskStore, prefix: string): Promise<boolean> {
  return store.records(COLLECTION).delete(TOKEN.exec(prefix)?.[1] ?? prefix);
}

/** Accepts the tokens in the server's store. A revoked one fails at once on every instance, and its streams end. */
export function managedTokens({ name = "bearer" }: Named = {}): AuthScheme {
  const rechecks = new Map<string, Promise<boolean>>();

  function stillExists(tokens: Records<Stored>, prefix: string): Promise<boolean> {
    let answer = rechecks.get(prefix);
    if (!answer) {
      answer = tokens.get(prefix).then(Boolean);
      rechecks.set(prefix, answer);
      setTimeout(() => rechecks.delete(prefix), RECHECK_SHARED_MS);
    }
    return answer;
  }

  return bearerScheme(name, async (token, _request, { records }) => {
    const prefix = TOKEN.exec(token)?.[1];
    if (!prefix) return undefined;
    const tokens = records<Stored>(COLLECTION);
    const record = await tokens.get(prefix);
    if (!record || !equalInConstantTime(await sha256(token), record.value.hash)) return undefined;
    const { value, version } = record;
    if (!value.lastUsedAt || Date.now() - Date.parse(value.lastUsedAt) > USE_RECORDED_EVERY_MS) {
      // Only this version is replaced, so a token that has just been revoked is not brought back.
      await tokens.replace(prefix, version, { ...value, lastUsedAt: new Date().toISOString() });
    }
    return {
      id: value.name,
      tenant: value.tenant,
      scopes: value.scopes,
      isStillValid: () => stillExists(tokens, prefix),
    };
  });
}
