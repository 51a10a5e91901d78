// The tokens that `auth login` keeps: one file for each agent, which only the user can read.
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { OAuthOptions } from "@a2a-es/client/auth";
import { configFolder } from "../configuration.js";
import { asJson, readText } from "../files.js";

export interface Login extends Pick<OAuthOptions, "clientId" | "clientSecret" | "scopes" | "tokens"> {
  /** The origins that the user trusted when signing in, which renewing the token needs again. */
  trust?: string[];
}

function folder(): string {
  return join(configFolder(), "a2a-es-logins");
}

function pathOf(agent: string): string {
  return join(folder(), `${encodeURIComponent(agent)}.json`);
}

export function readLogin(agent: string): Login | undefined {
  const path = pathOf(agent);
  return existsSync(path) ? (asJson(readText(path), path) as Login) : undefined;
}

/** Gives the file's path. */
export function saveLogin(agent: string, login: Login): string {
  const path = pathOf(agent);
  // Another command may be reading it.
  const draft = `${path}.${process.pid}`;
  mkdirSync(folder(), { recursive: true, mode: 0o700 });
  writeFileSync(draft, `${JSON.stringify(login, undefined, 2)}\n`, { mode: 0o600 });
  renameSync(draft, path);
  return path;
}

/** False when there was none. */
export function forgetLogin(agent: string): boolean {
  const existed = existsSync(pathOf(agent));
  if (existed) rmSync(pathOf(agent));
  return existed;
}

export function loginFiles(): string[] {
  return existsSync(folder()) ? readdirSync(folder()).map((name) => join(folder(), name)) : [];
}
