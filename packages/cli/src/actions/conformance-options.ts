// From the flags of `a2a-es conformance` to the suite's options.
import { readFile } from "node:fs/promises";
import { type Binding, type ConformanceOptions, parseBaseline, type Tier, type Version } from "@a2a-es/conformance";

type Texts = "bearer" | "otherBearer" | "ca" | "cert" | "key" | "jwks" | "baseline" | "webhookUrl" | "webhookHost";
type Passed =
  | "trust"
  | "tenant"
  | "otherTenant"
  | "only"
  | "skip"
  | "prompt"
  | "maxMessages"
  | "concurrency"
  | "production"
  | "strict";

export interface RunFlags extends Partial<Record<Texts, string>>, Pick<ConformanceOptions, Passed> {
  header?: string[];
  otherHeader?: string[];
  insecure?: boolean;
  webhookPort?: number;
  requireWebhooks?: boolean;
  tier?: Tier[];
  transport?: Binding[];
  protocol?: Version[];
  timeout?: number;
}

async function read(flag: string, file: string | undefined): Promise<string | undefined> {
  if (file === undefined) return undefined;
  const bytes = await readFile(file).catch(({ message }) => Promise.reject(new Error(`--${flag}: ${message}`)));
  return new TextDecoder().decode(bytes);
}

function headersOf(bearer: string | undefined, lines: string[] = []): Record<string, string> | undefined {
  const entries = [...(bearer ? [`Authorization: Bearer ${bearer}`] : []), ...lines].map((line) => {
    const [, name, value] = /^([\w.-]+): *([\x20-\x7e]+)$/.exec(line.trim()) ?? [];
    // The line may hold a secret, so it is not repeated.
    if (!name) throw new Error('A credential must be printable ASCII, and a header must be given as "Name: value"');
    return [name, value];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function keySetIn(text: string): ConformanceOptions["jwks"] {
  try {
    const { keys } = JSON.parse(text);
    return { keys: [...keys] };
  } catch {
    throw new Error('--jwks must be a JSON Web Key Set: { "keys": […] }');
  }
}

export async function optionsOf(flags: RunFlags): Promise<ConformanceOptions> {
  const { trust, tenant, otherTenant, only, skip, prompt, maxMessages, concurrency, production, strict } = flags;
  const [ca, cert, key, jwks, baseline] = await Promise.all(
    (["ca", "cert", "key", "jwks", "baseline"] as const).map((flag) => read(flag, flags[flag])),
  );
  if (Boolean(cert) !== Boolean(key)) throw new Error("--cert and --key go together");
  if (flags.webhookUrl && !flags.webhookPort)
    throw new Error("--webhook-url needs --webhook-port, the port that it leads to");
  const webhook = {
    url: flags.webhookUrl,
    host: flags.webhookHost,
    port: flags.webhookPort,
    required: flags.requireWebhooks,
  };
  return {
    ...{ trust, tenant, otherTenant, only, skip, prompt, maxMessages, concurrency, production, strict },
    headers: headersOf(flags.bearer, flags.header),
    otherHeaders: headersOf(flags.otherBearer, flags.otherHeader),
    tls: { ca, cert, key, rejectUnauthorized: !flags.insecure },
    jwks: jwks === undefined ? undefined : keySetIn(jwks),
    baseline: baseline === undefined ? undefined : parseBaseline(baseline),
    webhook: Object.values(webhook).some(Boolean) ? webhook : undefined,
    tiers: flags.tier,
    bindings: flags.transport,
    versions: flags.protocol,
    timeoutMs: flags.timeout,
  };
}
