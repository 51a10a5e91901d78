// The agents at a gateway, to search and choose among.
import type { Connection, Endpoints } from "../protocol.js";
import { askOnce, errorView } from "./api.js";
import { button, type Child, empty, fill, h } from "./dom.js";
import { enter, suggest } from "./picker.js";

/** Undefined when there is no gateway at that address. */
export async function registryView(connection: Connection): Promise<HTMLElement | undefined> {
  const results = h("div", "stack");
  const words = h("input", { type: "search", ariaLabel: "Search the agents", placeholder: "Search the agents" });
  async function search(): Promise<void> {
    const q = words.value;
    const listing = await askOnce("registry", connection, { q });
    suggest(listing.agents);
    // Answers may overtake each other.
    if (q === words.value) fill(results, listingView(listing));
  }
  words.oninput = () => search().catch((error) => fill(results, errorView(error)));

  try {
    await search();
  } catch (error) {
    return /AUTH|CREDENTIALS/.test((error as { code?: string }).code ?? "") ? errorView(error) : undefined;
  }
  return h("section", "stack", h("h3", {}, "Agents at this gateway"), words, results);
}

function listingView({ agents, more }: Endpoints["registry"]["value"]): Child {
  if (agents.length === 0) return empty("No agent was found", "Only healthy agents that you may see are listed.");
  const views = agents.map(({ name, url, description, skills }) =>
    h(
      "article",
      "panel skill",
      h(
        "div",
        "row",
        h("strong", "grow", name),
        Object.assign(
          button("Connect", () => enter(url)),
          { ariaLabel: `Connect to ${name}` },
        ),
      ),
      h("p", { dir: "auto" }, description),
      h("p", "muted", skills.join(" · ")),
    ),
  );
  return [h("div", "skills", views), more && h("p", "muted", "There are more: search to narrow them.")];
}
