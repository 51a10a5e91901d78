// The bar that chooses an agent, and how to reach it.
import type { Connection } from "../protocol.js";
import { byId, fill, h } from "./dom.js";

export interface Suggestion {
  url: string;
  name: string;
}

const form = byId<HTMLFormElement>("picker");
const suggestions = new Map<string, string>();
/** The agent that the credentials were last used with. */
let owner: string | undefined;

function field(name: string): HTMLInputElement {
  return form.elements.namedItem(name) as HTMLInputElement;
}

/** Offers agents under the address field. Any source of agents, such as a registry, can add to them. */
export function suggest(agents: Suggestion[]): void {
  for (const { url, name } of agents) suggestions.set(url, name);
  fill(
    byId("agents"),
    [...suggestions].map(([value, label]) => h("option", { value, label })),
  );
}

/** Fills the bar in, and connects. */
export function choose({ agentCard = "", transport, a2aVersion, tenant }: Connection): void {
  const values = { agentCard, transport: transport?.[0], a2aVersion, tenant };
  for (const [name, value] of Object.entries(values)) field(name).value = value ?? "";
  if (agentCard) form.requestSubmit();
  else field("agentCard").focus();
}

/** Goes on from a gateway to one of its agents, which take the same credentials. */
export function enter(url: string): void {
  owner = field("agentCard").value = url;
  form.requestSubmit();
}

function connection(): Connection {
  const text = (name: string): string | undefined => field(name).value.trim() || undefined;
  const lines = (name: string): string[] | undefined => text(name)?.split(/\s*\n\s*/);
  return {
    agentCard: text("agentCard"),
    transport: lines("transport") as Connection["transport"],
    a2aVersion: text("a2aVersion") as Connection["a2aVersion"],
    tenant: text("tenant"),
    bearer: text("bearer"),
    apiKey: text("apiKey"),
    basic: text("basic"),
    svcParam: lines("svcParam"),
    trust: lines("trust"),
  };
}

export function onChoice(connect: (connection: Connection) => void): void {
  const secrets = ["bearer", "apiKey", "basic", "svcParam", "trust"].map(field);
  /** The credentials typed since they were last used. */
  const fresh = new Set<EventTarget | null>();
  form.oninput = ({ target }) => fresh.add(target);
  form.onsubmit = (event) => {
    event.preventDefault();
    const { agentCard } = connection();
    // One agent's credentials are not shown to the next.
    if (agentCard !== owner) for (const each of secrets) if (!fresh.has(each)) each.value = "";
    owner = agentCard;
    fresh.clear();
    byId("credentials").hidePopover();
    byId("show-credentials").classList.toggle(
      "set",
      secrets.some(({ value }) => value !== ""),
    );
    connect(connection());
  };
  for (const name of ["transport", "a2aVersion"]) field(name).onchange = () => owner && form.requestSubmit();
}
