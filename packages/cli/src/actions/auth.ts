import { type OAuthOptions, login as signIn } from "@a2a-es/client/auth";
import type { AgentCard } from "@a2a-es/core";
import type { AgentFlags } from "../commands/shared.js";
import { CliError } from "../errors.js";
import { say, secrets } from "../output/diagnostics.js";
import { Printer } from "../output/printer.js";
import { commandOptions, deadlineOf, explainRefusal } from "../remote/command.js";
import { forgetLogin, saveLogin } from "../remote/logins.js";
import { fetchCard } from "../remote/reach.js";
import { listenForRedirect } from "../remote/redirect-listener.js";
import { agentKey } from "../remote/reference.js";
import { schemeSummary } from "../words.js";

type Flow = "device-code" | "client-credentials" | "authorization-code";

export interface LoginFlags extends AgentFlags {
  clientId?: string;
  clientSecret?: string;
  flow?: Flow;
  scope?: string[];
  redirectPort: number;
}

export async function login(flags: LoginFlags): Promise<void> {
  const { clientId, clientSecret, scope: scopes, trust } = flags;
  secrets.add(clientSecret);
  const signal = deadlineOf(flags);
  const agent = agentKey(flags);
  const { card } = await fetchCard(flags, await commandOptions(flags, signal));
  const flow = chooseFlow(card, flags);
  if (!clientId) throw new CliError("USAGE", "Signing in needs --client-id", "The agent's operator can give you one");
  if (flow === "client-credentials" && !clientSecret)
    throw new CliError("USAGE", "The client-credentials flow needs a secret", "Set A2ACLI_CLIENT_SECRET");

  // A card that is a file of the user's own is trusted whole, as the client trusts it.
  const trusts = (origin: string): boolean =>
    agent.startsWith("file:") || origin === new URL(agent).origin || Boolean(trust?.includes(origin));
  const used = new Set<string>();
  const redirect = flow === "authorization-code" ? await listenForRedirect(flags.redirectPort, signal) : undefined;
  const options: OAuthOptions = {
    clientId,
    clientSecret,
    scopes,
    authorize: redirect,
    onDeviceCode: flow === "device-code" ? showDeviceCode : undefined,
  };
  const tokens = await signIn(card, options, {
    signal,
    trusts: (origin) => trusts(origin) && Boolean(used.add(origin)),
  })
    .catch((error) => {
      signal.throwIfAborted();
      throw error.code === "UNAUTHENTICATED"
        ? new CliError("AUTH_FAILED", error.message)
        : explainRefusal(error, flags);
    })
    .finally(() => redirect?.close());

  const file = saveLogin(agent, {
    clientId,
    clientSecret,
    scopes,
    tokens,
    trust: [...new Set([...(trust ?? []), ...used])],
  });
  const expires = tokens.expiresAt === undefined ? undefined : new Date(tokens.expiresAt).toISOString();
  const out = new Printer(flags);
  out.result({ agent, flow, expires, file }, () => {
    out.field("Signed in", agent);
    out.field("Flow", flow);
    out.field("Expires", expires);
    out.field("File", file);
  });
}

export function logout(flags: AgentFlags): void {
  const agent = agentKey(flags);
  if (!forgetLogin(agent)) say("warning", `You were not signed in to ${agent}`);
  const out = new Printer(flags);
  out.result({ agent }, () => out.field("Signed out", agent));
}

function chooseFlow(card: AgentCard, flags: LoginFlags): Flow {
  const schemes = Object.values(card.securitySchemes ?? {});
  const offers = (name: "deviceCode" | "clientCredentials" | "authorizationCode"): boolean =>
    schemes.some((scheme) => scheme.openIdConnectSecurityScheme || scheme.oauth2SecurityScheme?.flows[name]);
  const offered = [
    offers("deviceCode") && "device-code",
    offers("authorizationCode") && "authorization-code",
    offers("clientCredentials") && "client-credentials",
  ].filter(Boolean) as Flow[];
  const unattended = flags.clientSecret && offered.includes("client-credentials");
  const flow = flags.flow ?? (unattended ? "client-credentials" : offered[0]);
  if (flow && offered.includes(flow)) return flow;
  const declared = schemes.map(schemeSummary).join("; ") || "no security scheme";
  throw new CliError("USAGE", `The agent's card offers no ${flow ?? "OAuth"} sign-in`, `It declares ${declared}`);
}

const showDeviceCode: OAuthOptions["onDeviceCode"] = ({ userCode, verificationUri, verificationUriComplete }) =>
  say("note", `To sign in, open ${verificationUriComplete ?? verificationUri} and enter the code ${userCode}`);
