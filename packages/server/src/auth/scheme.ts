import { A2AError, type Principal, type RequestHead, type SecurityScheme } from "@a2a-es/core";
import type { Credential } from "@a2a-es/core/binding";
import type { TaskStore } from "../store/task-store.js";

/** A caller as a scheme knows it. */
export type Identity = Principal & Credential;

export interface AuthContext {
  /** The request's path as the caller wrote it, where a host has stripped the agent's prefix. */
  path: string;
  /** The store's records, which all instances share. Throws when the server has no store. */
  records: TaskStore["records"];
}

/** A way to authenticate. Declaring one both enforces it and puts it in the card. */
export interface AuthScheme {
  /** Its name in the card. */
  name: string;
  declaration: SecurityScheme;
  /** For the `WWW-Authenticate` header, such as `Bearer realm="a2a"`. */
  challenge: string;
  /** Undefined when the request has no valid credential of this scheme. It runs before the body is read. */
  authenticate(request: RequestHead, context: AuthContext): Identity | undefined | Promise<Identity | undefined>;
}

/** Any one item is enough. An item that is a list needs all of its schemes, and the last one names the caller. */
export type Auth = readonly (AuthScheme | readonly AuthScheme[])[];

export type Alternatives = readonly (readonly AuthScheme[])[];

export const REALM = 'realm="a2a"';

export function alternativesOf(auth: Auth): Alternatives {
  const alternatives = auth.map((each) => [each].flat());
  if (alternatives.some((schemes) => schemes.length === 0)) throw new TypeError("An item of auth is an empty list");
  const declared = new Map<string, string>();
  for (const { name, declaration } of alternatives.flat()) {
    const text = JSON.stringify(declaration);
    if ((declared.get(name) ?? text) !== text)
      throw new TypeError(`Two different schemes are named ${name}: give one another name`);
    declared.set(name, text);
  }
  return alternatives;
}

export async function authenticate(
  alternatives: Alternatives,
  request: RequestHead,
  context: AuthContext,
): Promise<Identity> {
  for (const schemes of alternatives) {
    const identities: Identity[] = [];
    for (const scheme of schemes) {
      const identity = await scheme.authenticate(request, context);
      // The empty id is the anonymous caller's.
      if (!identity?.id) break;
      identities.push(identity);
    }
    const identity = identities.length === schemes.length && joined(identities);
    if (identity) return identity;
  }
  throw unauthenticated(alternatives, request);
}

function joined(identities: Identity[]): Identity | undefined {
  const last = identities.at(-1) as Identity;
  if (identities.length === 1) return last;
  const tenants = new Set(identities.flatMap(({ tenant }) => tenant ?? []));
  if (tenants.size > 1) return undefined;
  const all = async (ask: (identity: Identity) => boolean | Promise<boolean> | undefined): Promise<boolean> =>
    (await Promise.all(identities.map(ask))).every((answer) => answer !== false);
  return {
    ...last,
    tenant: [...tenants][0],
    isStillValid: () => all((each) => each.isStillValid?.()),
    coversBody: (body) => all((each) => each.coversBody?.(body)),
  };
}

export function unauthenticated(alternatives: Alternatives, request: RequestHead, problem?: string): A2AError {
  const triedBearer = bearerToken(request) !== undefined;
  const challenges = alternatives.flat().map(({ challenge }) =>
    // RFC 6750, section 3.1.
    triedBearer && challenge.startsWith("Bearer ") ? `${challenge}, error="invalid_token"` : challenge,
  );
  const wanted = new Set(alternatives.map((schemes) => schemes.map(({ name }) => name).join(" with ")));
  const message =
    problem ?? `Valid credentials are required, as the agent's card describes: ${[...wanted].join(", or ")}`;
  return new A2AError("UNAUTHENTICATED", message, { challenge: [...new Set(challenges)].join(", ") });
}

export function bearerToken(request: RequestHead): string | undefined {
  return /^Bearer +(\S+)$/i.exec(request.header("authorization") ?? "")?.[1];
}
