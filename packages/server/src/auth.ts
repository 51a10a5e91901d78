import { A2AError, type Principal, type RequestHead, type SecurityScheme } from "@a2a-es/core";

/** A way to authenticate. Declaring one both enforces it and puts it in the card. */
export interface AuthScheme {
  /** Its name in the card. */
  name: string;
  declaration: SecurityScheme;
  /** For the `WWW-Authenticate` header. */
  challenge: string;
  /** Undefined when the request has no valid credential of this scheme. */
  authenticate(request: RequestHead): Principal | undefined | Promise<Principal | undefined>;
}

/**
 * Fixed bearer tokens, by the id of the principal that each stands for.
 *
 * ```ts
 * await serve(hello, { store, auth: [bearer({ alice: process.env.ALICE_TOKEN })] });
 * ```
 */
export function bearer(tokens: Record<string, string>): AuthScheme {
  const entries = Object.entries(tokens);
  return {
    name: "bearer",
    declaration: { httpAuthSecurityScheme: { scheme: "Bearer" } },
    challenge: "Bearer",
    authenticate(request) {
      const presented = /^Bearer +(\S+)$/i.exec(request.header("authorization") ?? "")?.[1];
      const [id] = entries.find(([, token]) => presented && equalInConstantTime(presented, token)) ?? [];
      return id === undefined ? undefined : { id };
    },
  };
}

function equalInConstantTime(presented: string, secret: string): boolean {
  let difference = presented.length ^ secret.length;
  for (let index = 0; index < presented.length; index++) {
    difference |= presented.charCodeAt(index) ^ secret.charCodeAt(index % secret.length);
  }
  return difference === 0;
}

/** The caller, by the first scheme that knows it. */
export async function authenticate(schemes: readonly AuthScheme[], request: RequestHead): Promise<Principal> {
  for (const scheme of schemes) {
    const principal = await scheme.authenticate(request);
    if (principal) return principal;
  }
  const names = schemes.map(({ name }) => name).join(" or ");
  throw new A2AError("UNAUTHENTICATED", `Valid credentials are required: ${names}`, {
    challenge: schemes.map(({ challenge }) => challenge).join(", "),
  });
}
