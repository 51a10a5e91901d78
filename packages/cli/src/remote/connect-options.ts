// The client's options, from a command line's.
import type { ConnectOptions, Interceptor, TlsOptions } from "@a2a-es/client";
import type { Credentials } from "@a2a-es/client/auth";
import type { ConnectionFlags } from "../commands/shared.js";
import { CliError } from "../errors.js";
import { readText } from "../files.js";
import type { Secrets } from "../output/secrets.js";
import { type Login, readLogin, saveLogin } from "./logins.js";
import { agentKey } from "./reference.js";

export async function connectOptionsOf(flags: ConnectionFlags, secrets: Secrets): Promise<ConnectOptions> {
  const given = flags.bearer || flags.apiKey || flags.basic;
  const login = flags.bearer ? undefined : readLogin(agentKey(flags));
  const headers = flags.svcParam && Object.fromEntries(flags.svcParam.map(serviceParameter));
  secrets.add(flags.bearer, flags.apiKey, login?.clientSecret, login?.tokens?.accessToken, login?.tokens?.refreshToken);
  secrets.add(...Object.values<string>(headers ?? {}).flatMap((value) => [value, value.replace(/^\S+ +/, "")]));
  return {
    transport: flags.transport,
    version: flags.a2aVersion,
    tenant: flags.tenant,
    extensions: flags.extension,
    headers,
    trustedOrigins: [...(flags.trust ?? []), ...(login?.trust ?? [])],
    tls: tlsOf(flags),
    interceptors: given || login ? [await authenticator(flags, login, secrets)] : [],
  };
}

export function hasCredentials(flags: ConnectionFlags): boolean {
  const { bearer, apiKey, basic, clientCert, svcParam } = flags;
  const inHeader = svcParam?.some((each) => /^authorization:/i.test(each));
  return Boolean(bearer || apiKey || basic || clientCert || inHeader || readLogin(agentKey(flags)));
}

async function authenticator(flags: ConnectionFlags, login: Login | undefined, secrets: Secrets): Promise<Interceptor> {
  const { credentials } = await import("@a2a-es/client/auth");
  const basic = flags.basic ? userAndPassword(flags.basic) : undefined;
  secrets.add(basic?.password);
  return credentials({
    bearer: flags.bearer?.trim(),
    apiKey: flags.apiKey?.trim(),
    basic,
    oauth: login && { ...login, onTokens: (tokens) => saveLogin(agentKey(flags), { ...login, tokens }) },
  });
}

// The errors below do not quote the value, which may be a secret.

export function userAndPassword(flag: string): NonNullable<Credentials["basic"]> {
  const [, username, password] = /^([^:]*):(.*)$/.exec(flag) ?? [];
  if (username === undefined || password === undefined) throw new CliError("USAGE", "--basic must be USER:PASSWORD");
  return { username, password };
}

export function serviceParameter(flag: string): [string, string] {
  const [, name, value] = /^([\w!#$%&'*+.^`|~-]+):([ -~]*)$/.exec(flag) ?? [];
  if (name === undefined || value === undefined)
    throw new CliError("USAGE", "A service parameter must be NAME:VALUE, in printable ASCII");
  return [name.toLowerCase(), value.trim()];
}

export function tlsOf({ caCert, clientCert, clientKey, insecure }: ConnectionFlags): TlsOptions | undefined {
  if (clientKey && !clientCert) throw new CliError("USAGE", "--client-key needs --client-cert");
  if (!caCert && !clientCert && !insecure) return undefined;
  return {
    ca: caCert && readText(caCert),
    cert: clientCert && readText(clientCert),
    // One file often holds both.
    key: clientCert && readText(clientKey ?? clientCert),
    rejectUnauthorized: !insecure,
  };
}
