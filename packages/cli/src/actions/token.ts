import { existsSync } from "node:fs";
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

/** Opening a mistyped file would make it, and then truly find no token there. */
function checkExists({ store }: TokenFlags): void {
  const file = /^sqlite:(.+)/.exec(store)?.[1];
  if (file && !existsSync(file))
    throw new CliError("USAGE", `There is no store at ${file}`, "Name the server's store with --store");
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
    createToken(store, { name, tenant: flags.tenant, scopes: flags.scope }).catch((error) => {
      throw error instanceof TypeError ? new CliError("USAGE", error.message) : error;
    }),
  );
  const out = new Printer(flags);
  out.result(made, () => {
    out.field("Token", made.token);
    print(out, made);
    say("note", "Keep the token now: it cannot be shown again");
  });
}

export async function list(flags: TokenFlags): Promise<void> {
  checkExists(flags);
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
  checkExists(flags);
  const revoked = await withStore(flags, (store) => revokeToken(store, prefix));
  if (!revoked) throw new CliError("USAGE", "The store has no token with that prefix", "See a2a-es token list");
  new Printer(flags).result({ revoked }, () => say("note", "The token is revoked"));
}
