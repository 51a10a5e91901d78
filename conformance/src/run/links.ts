// The interfaces that an agent declares, each ready to be called.
import type { Dialect } from "../dialects/dialect.js";
import { dialectOf, transportOf } from "../dialects/index.js";
import { type Fields, listOf } from "../json.js";
import type { Settings } from "../options.js";
import { show } from "../outcomes.js";
import type { Protocol } from "../wire/errors.js";
import { BINDING_NAMES, type Binding, type Exchange, type Transport, type Version } from "../wire/exchange.js";
import { mayHaveCredentials } from "./credentials.js";
import type { Agent } from "./discover.js";

/** A card could otherwise multiply the cost of a run at will. */
const MAX_INTERFACES = 24;

export interface Link extends Protocol {
  /** Such as `grpc/1.0`, or `grpc/1.0#2` for a second one like it. */
  id: string;
  url: string;
  tenant: string | undefined;
  dialect: Dialect;
  transport: Transport;
  /** Why it must not be called, if so. */
  barred: string | undefined;
  /** Every exchange of the run so far, for the audits. */
  traffic: Exchange[];
  /** How many times it has hung or flooded. */
  runaways: number;
}

export interface Declared extends Protocol {
  url: string;
  tenant: string | undefined;
}

export function bindingOf(name: unknown): Binding | undefined {
  return (Object.keys(BINDING_NAMES) as Binding[]).find((binding) => BINDING_NAMES[binding] === name);
}

/** A gRPC address may be a bare `host:port`, which is taken to be as encrypted as the card was. */
export function addressOf({ url, protocolBinding }: Fields, agent: Agent): URL | undefined {
  const bare = protocolBinding === "GRPC" && /^[^/]+:\d+$/.test(String(url));
  const text = bare ? `${agent.url.protocol}//${url}` : String(url).replace(/^grpc(s?):/, "http$1:");
  return /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
}

/** The entries of every card, in 1.0's shape. */
export function interfaceEntries({ served, cards }: Agent): Fields[] {
  const old = cards["0.3"]?.json;
  const oldEntries = old
    ? [{ url: old.url, transport: old.preferredTransport ?? "JSONRPC" }, ...listOf(old.additionalInterfaces)]
    : [];
  return [
    ...served.flatMap(({ json }) => listOf(json.supportedInterfaces)),
    ...oldEntries.map(({ url, transport }) => ({ url, protocolBinding: transport, protocolVersion: "0.3" })),
  ];
}

function versionOf(version: unknown): Version | undefined {
  return /^(1\.0|0\.3)(\.\d+)?$/.exec(String(version))?.[1] as Version | undefined;
}

/** What can be tested, and a note on each entry that cannot. */
export function declaredInterfaces(agent: Agent): { declared: Declared[]; notes: string[] } {
  const declared = new Map<string, Declared>();
  const notes = new Set<string>();
  for (const entry of interfaceEntries(agent)) {
    const binding = bindingOf(entry.protocolBinding);
    const version = versionOf(entry.protocolVersion);
    const url = addressOf(entry, agent)?.href;
    const tenant = version === "1.0" && entry.tenant ? String(entry.tenant) : undefined;
    if (!binding || !version || !url) notes.add(`The suite cannot call this interface: ${show(entry)}`);
    else if (declared.size >= MAX_INTERFACES) notes.add(`Only the first ${MAX_INTERFACES} interfaces are tested`);
    else declared.set(show([binding, version, url.replace(/\/$/, ""), tenant]), { binding, version, url, tenant });
  }
  return { declared: [...declared.values()], notes: [...notes] };
}

export function linksOf(declared: Declared[], agent: Agent, settings: Settings): Link[] {
  const seen = new Map<string, number>();
  return declared.flatMap((each) => {
    const { binding, version } = each;
    const label = `${binding}/${version}`;
    const count = (seen.get(label) ?? 0) + 1;
    seen.set(label, count);
    if (settings.bindings?.includes(binding) === false || settings.versions?.includes(version) === false) return [];
    const url = new URL(each.url);
    const trusted = !(settings.headers || settings.otherHeaders) || mayHaveCredentials(url, agent.url, settings);
    return {
      ...each,
      id: count === 1 ? label : `${label}#${count}`,
      tenant: version === "1.0" ? (settings.tenant ?? each.tenant) : undefined,
      dialect: dialectOf(each),
      transport: transportOf(each, each.url, settings.tls),
      barred: trusted ? undefined : `credentials go to another origin only with --trust ${url.origin}`,
      traffic: [],
      runaways: 0,
    };
  });
}
