import { createToken, listTokens, revokeToken, type TaskStore, type TokenInfo } from "@a2a-es/server";
import type { OutputFlags } from "../commands/shared.js";
import { CliError } from "../errors.js";
import { openStore } from "../open-store.js";
import { say } from "../output/diagnostics.js";
import { Printer } from "../output/printer.js";

type TokenFlags = OutputFlags & { store: string; tenant?: string; scope?: string[] };

async function withStore<Value>(flags: TokenFlags, use: (store: TaskStore) => Promise<Value>): Promise<Value> {
  if (flags.store === "memory") throw new CliError("USAGE", "Tokens need the durable store that the server uses");
  const store = await openStore(flags);
  try {
    return await use(store);
  } finally {
    await store.close?.();
  }
}

function print(out: Printer, { prefix, name, tenant, scopes, createdAt, lastUsedAt }: TokenInfo): void {
  out.field("Prefix", prefix);
  out.field("Name", name);
  out.field("Tenant", tenant);
  out.field("Scopes", scopes?.join(" "));
  out.field("Created", createdAt);
  out.field("Last used", lastUsedAt);
}

export async function create(name: string, flags: TokenFlags): Promise<void> {
  const made = await withStore(flags, (store) =>
    createToken(store, { name, tenant: flags.tenant, scopes: flags.scope }),
  );
  const out = new Printer(flags);
  out.result(made, () => {
    out.field("Token", made.token);
    print(out, made);
    say("note", "Keep the token now: it cannot be shown again");
  });
}

export async function list(flags: TokenFlags): Promise<void> {
  const tokens = await withStore(flags, listTokens);
  const out = new Printer(flags);
  out.result({ tokens }, () => {
    if (tokens.length === 0) say("note", "There are no tokens");
    for (const [index, each] of tokens.entries()) {
      if (index > 0) out.gap();
      print(out, each);
    }
  });
}

export async function revoke(prefix: string, flags: TokenFlags): Promise<void> {
  const revoked = await withStore(flags, (store) => revokeToken(store, prefix));
  if (!revoked) throw new CliError("USAGE", "The store has no token with that prefix", "See a2a-es token list");
  new Printer(flags).result({ revoked }, () => say("note", "The token is revoked"));
}
