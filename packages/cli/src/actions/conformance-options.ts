// From the flags of `a2a-es conformance` to the suite's options.
import { type Binding, bindingOf, type ConformanceOptions, parseBaseline, type Tier } from "@a2a-es/conformance";
import type { ConnectionFlags } from "../commands/shared.js";
import { CliError } from "../errors.js";
import { readText } from "../files.js";
import { serviceParameter, tlsOf, userAndPassword } from "../remote/connect-options.js";

type Texts = "otherBearer" | "otherApiKey" | "otherBasic" | "jwks" | "baseline" | "webhookUrl" | "webhookHost";
type Passed = "otherTenant" | "only" | "skip" | "prompt" | "maxMessages" | "concurrency" | "production" | "strict";

export interface RunFlags extends ConnectionFlags, Partial<Record<Texts, string>>, Pick<ConformanceOptions, Passed> {
  otherSvcParam?: string[];
  webhookPort?: number;
  requireWebhooks?: boolean;
  tier?: Tier[];
}

function headersOf({ bearer, basic, svcParam = [] }: ConnectionFlags): ConformanceOptions["headers"] {
  const lines = [...svcParam];
  if (basic) {
    const { username, password } = userAndPassword(basic);
    lines.push(`authorization:Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`);
  }
  if (bearer && /[^ -~]/.test(bearer.trim())) throw new CliError("USAGE", "A bearer token must be printable ASCII");
  if (bearer) lines.push(`authorization:Bearer ${bearer.trim()}`);
  return lines.length > 0 ? Object.fromEntries(lines.map(serviceParameter)) : undefined;
}

function keySetIn(path: string): ConformanceOptions["jwks"] {
  const text = readText(path);
  try {
    return { keys: [...JSON.parse(text).keys] };
  } catch {
    throw new CliError("USAGE", '--jwks must be a JSON Web Key Set: { "keys": […] }');
  }
}

export function optionsOf(flags: RunFlags): ConformanceOptions {
  const { trust, tenant, otherTenant, only, skip, prompt, maxMessages, concurrency, production, strict } = flags;
  if (flags.webhookUrl && !flags.webhookPort)
    throw new CliError("USAGE", "--webhook-url needs --webhook-port, the port that it leads to");
  const webhook = {
    url: flags.webhookUrl,
    host: flags.webhookHost,
    port: flags.webhookPort,
    required: flags.requireWebhooks,
  };
  return {
    ...{ trust, tenant, otherTenant, only, skip, prompt, maxMessages, concurrency, production, strict },
    headers: headersOf(flags),
    otherHeaders: headersOf({ bearer: flags.otherBearer, basic: flags.otherBasic, svcParam: flags.otherSvcParam }),
    apiKey: flags.apiKey?.trim(),
    otherApiKey: flags.otherApiKey?.trim(),
    tls: tlsOf(flags),
    jwks: flags.jwks === undefined ? undefined : keySetIn(flags.jwks),
    baseline: flags.baseline === undefined ? undefined : parseBaseline(readText(flags.baseline)),
    webhook: Object.values(webhook).some(Boolean) ? webhook : undefined,
    tiers: flags.tier,
    bindings: flags.transport?.map((name) => bindingOf(name) as Binding),
    versions: flags.a2aVersion && [flags.a2aVersion],
    timeoutMs: flags.timeout,
  };
}
