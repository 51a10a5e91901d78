import type { AgentCard, AgentSkill } from "@a2a-es/core";
import { requirementSummary, schemeSummary } from "../../words.js";
import type { CardReport } from "../protocol.js";
import { badge, button, type Child, counted, disclosure, h, link, type Tone } from "./dom.js";
import { jsonView } from "./json-view.js";

export interface CardActions {
  tryExample(text: string): void;
  /** Absent when this is the extended card. */
  showExtended?(): void;
}

const SIGNATURES: Record<string, [string, Tone]> = {
  verified: ["signature verified", "good"],
  unverifiable: ["signature not verified", "warn"],
  invalid: ["signature invalid", "bad"],
  absent: ["unsigned", "plain"],
};

export function cardView(report: CardReport, actions: CardActions): Child {
  const { card, document, problems, signature } = report;
  const problemList = problems.map(({ must, section, text }) =>
    h(
      "li",
      "row",
      badge(must ? "MUST" : "SHOULD", must ? "bad" : "warn"),
      h("span", "grow", text),
      h("span", "muted", section),
    ),
  );
  return [
    card && heading(card, report, actions),
    signature?.detail && h("p", "muted", `Signature: ${signature.detail}`),
    problems.length > 0 && section("Problems", h("ul", "panel list", problemList)),
    card && [
      card.skills.length > 0 &&
        section(
          "Skills",
          h(
            "div",
            "skills",
            card.skills.map((skill) => skillView(skill, actions)),
          ),
        ),
      section("Interfaces", interfaces(card)),
      section("Details", details(card)),
      disclosure("raw", "The card's JSON", () => jsonView(document)),
    ],
  ];
}

function section(title: string, content: Child): HTMLElement {
  return h("section", {}, h("h3", {}, title), content);
}

function heading(card: AgentCard, { problems, signature }: CardReport, { showExtended }: CardActions): HTMLElement {
  const worst = problems.some(({ must }) => must) ? "bad" : "warn";
  const { streaming, pushNotifications, extendedAgentCard } = card.capabilities;
  return h(
    "header",
    "identity",
    h("div", { className: "avatar", ariaHidden: "true" }, [...card.name][0]?.toUpperCase()),
    h(
      "div",
      "grow",
      h("h2", { dir: "auto" }, card.name, " ", h("small", "muted", card.version)),
      h("p", { dir: "auto" }, card.description),
      h(
        "div",
        "chips",
        problems.length > 0 ? badge(counted(problems.length, "problem"), worst) : badge("valid card", "good"),
        signature && badge(...(SIGNATURES[signature.state] as [string, Tone])),
        streaming && badge("streaming"),
        pushNotifications && badge("push notifications"),
        !showExtended && badge("extended card", "busy"),
      ),
    ),
    extendedAgentCard && showExtended && button("Extended card", showExtended),
  );
}

function skillView({ name, description, tags, examples = [] }: AgentSkill, { tryExample }: CardActions): HTMLElement {
  return h(
    "article",
    "panel skill",
    h("div", "row", h("strong", "grow", name), h("span", "muted", tags.join(" · "))),
    h("p", { dir: "auto" }, description),
    examples.length > 0 &&
      h(
        "div",
        "chips",
        examples.map((text) => button(text, () => tryExample(text), "example")),
      ),
  );
}

function interfaces({ supportedInterfaces }: AgentCard): HTMLElement {
  const rows = supportedInterfaces.map(({ protocolBinding, protocolVersion, url, tenant }) =>
    h(
      "li",
      "row",
      h("strong", "label", protocolBinding),
      badge(protocolVersion),
      h("code", "grow", url),
      tenant && badge(`tenant ${tenant}`),
    ),
  );
  return h("ul", "panel list", rows);
}

function details(card: AgentCard): HTMLElement {
  const { provider, documentationUrl, capabilities, securitySchemes = {} } = card;
  const facts: [string, Child][] = [
    ["Provider", provider && link(provider.url, provider.organization)],
    ["Documentation", documentationUrl && link(documentationUrl)],
    ["Accepts", card.defaultInputModes.join(", ")],
    ["Produces", card.defaultOutputModes.join(", ")],
    ["Credentials", requirementSummary(card)],
    ...Object.entries(securitySchemes).map(([name, scheme]): [string, Child] => [
      "Scheme",
      `${name}: ${schemeSummary(scheme)}`,
    ]),
    ...(capabilities.extensions ?? []).map(({ uri, required }): [string, Child] => [
      "Extension",
      [uri, required && " (required)"],
    ]),
  ];
  const rows = facts.map(
    ([name, value]) => value && h("li", "row", h("strong", "label", name), h("span", "grow", value)),
  );
  return h("ul", "panel list", rows);
}
