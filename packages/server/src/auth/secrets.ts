// Callers who are known by a fixed secret, or by a function of the user's.
import type { Principal } from "@a2a-es/core";
import type { Identity } from "./scheme.js";

/** By principal id: its secret, alone or with what it is allowed. */
export type Secrets = Readonly<Record<string, string | (Omit<Principal, "id"> & { secret: string })>>;

export type Lookup<Arguments extends unknown[]> = (
  ...presented: Arguments
) => Identity | undefined | Promise<Identity | undefined>;

export interface Holder {
  secret: string;
  principal: Principal;
}

export function holdersOf(secrets: Secrets): Map<string, Holder> {
  const holders = Object.entries(secrets).map(([id, entry]): [string, Holder] => {
    const { secret, ...allowed } = typeof entry === "object" ? entry : { secret: entry };
    // An unset environment variable must not become a secret that anyone can guess.
    if (!secret) throw new TypeError(`The secret of ${id} is missing or empty`);
    return [id, { secret, principal: { ...allowed, id } }];
  });
  return new Map(holders);
}

/**
 * Finds the principal that holds a secret, in a time that depends on neither their number nor how close a guess is.
 * `sendable` matches the secrets that the scheme's header can carry.
 */
export function bySecret(source: Secrets | Lookup<[secret: string]>, sendable?: RegExp): Lookup<[secret: string]> {
  if (typeof source === "function") return source;
  const holders = [...holdersOf(source).values()];
  const unusable = sendable && holders.find(({ secret }) => !sendable.test(secret));
  if (unusable) {
    const problem = "has white space, such as a file's last line break, or a character that is not ASCII";
    throw new TypeError(`The secret of ${unusable.principal.id} could never be presented: it ${problem}`);
  }
  const principals = new Map(holders.map(({ secret, principal }) => [secret, principal]));
  if (principals.size < holders.length) throw new TypeError("Two principals have the same secret");
  // A Map compares the characters of a key only once its seeded hash has matched.
  return (secret) => principals.get(secret);
}

export function equalInConstantTime(presented: string, secret: string): boolean {
  let difference = presented.length ^ secret.length;
  for (let index = 0; index < presented.length; index++) {
    difference |= presented.charCodeAt(index) ^ secret.charCodeAt(index % secret.length);
  }
  return difference === 0;
}
