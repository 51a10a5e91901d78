// The card: its shape, what it declares, and how it is served.

import { problemInV1 } from "../dialects/v1.js";
import { problemInV03 } from "../dialects/v03-jsonrpc.js";
import { type Fields, fieldsOf, listOf, membersOf } from "../json.js";
import { demand, demandEqual, notApplicable } from "../outcomes.js";
import { redactor } from "../run/credentials.js";
import { cardIn, WELL_KNOWN } from "../run/discover.js";
import { addressOf, bindingOf, interfaceEntries } from "../run/links.js";
import { cardCheck } from "./check.js";
import { demandCamelCase } from "./forms.js";
import { duplicateIn } from "./shapes.js";

function schemesOf(card: Fields): Fields {
  const schemes = fieldsOf(card.securitySchemes);
  return Object.keys(schemes).length > 0 ? schemes : notApplicable("the card declares no security scheme");
}

const shape = [
  cardCheck("card.well-known", "The card is at the well-known path", {
    rule: "card-location",
    async run({ agent, card, get }) {
      if (new URL(card.exchange.request.url).pathname.endsWith(WELL_KNOWN)) return;
      const exchange = await get(agent.url.origin + WELL_KNOWN);
      demand(cardIn(exchange), `a card at ${WELL_KNOWN}`, `HTTP ${exchange.response?.status}`);
    },
  }),
  cardCheck("card.schema", "The card has every required field, each of the right type", {
    rule: "card-available",
    run({ agent, card }) {
      const problem = (agent.cards["1.0"] ? problemInV1 : problemInV03)("AgentCard", card.json);
      demand(!problem, "a card that the schema allows", problem);
    },
  }),
  cardCheck("card.camel-case", "The card's field names are in camelCase", {
    rule: "camel-case",
    run: ({ card }) => demandCamelCase(card.json),
  }),
  cardCheck("card.interface-urls", "Each standard interface has an absolute address that can be connected to", {
    rule: "card-interfaces",
    run({ agent }) {
      const entries = interfaceEntries(agent);
      demand(entries.length > 0, "at least one interface", "none");
      for (const entry of entries.filter(({ protocolBinding }) => bindingOf(protocolBinding))) {
        const { hostname } = addressOf(entry, agent) ?? {};
        demand(hostname && hostname !== "0.0.0.0" && hostname !== "[::]", "an absolute URL of one host", entry);
      }
    },
  }),
  cardCheck("card.interface-versions", "Each interface's version is a major and a minor number", {
    rule: "version-no-patch",
    run({ card }) {
      for (const { protocolVersion } of listOf(card.json.supportedInterfaces)) {
        demand(/^\d+\.\d+$/.test(String(protocolVersion)), "a version such as 1.0", protocolVersion);
      }
    },
  }),
  cardCheck("card.binding-names", "Each binding is a standard one or a URI", {
    rule: "binding-uri",
    run({ card }) {
      for (const { protocolBinding: name } of listOf(card.json.supportedInterfaces)) {
        demand(bindingOf(name) || URL.canParse(String(name)), "JSONRPC, HTTP+JSON, GRPC or a URI", name);
      }
    },
  }),
  cardCheck("card.skill-ids", "No two skills share an id", {
    rule: "card-skills",
    run({ card }) {
      const twice = duplicateIn(listOf(card.json.skills).map(({ id }) => id));
      demand(!twice, "skills with different ids", `two with the id ${twice}`);
    },
  }),
  cardCheck("card.extension-versions", "Each extension's URI has a version in it", {
    rule: "extension-versioned",
    run({ card }) {
      const extensions = listOf(fieldsOf(card.json.capabilities).extensions);
      if (extensions.length === 0) notApplicable("the card declares no extension");
      for (const { uri } of extensions) {
        demand(/\d/.test(String(uri).replace(/^\w+:\/\/[^/]*|a2a/gi, "")), "a URI with a version", uri);
      }
    },
  }),
];

const security = [
  cardCheck("card.security-references", "Security requirements name only declared schemes", {
    rule: "card-security",
    run({ card: { json } }) {
      const names = [json, ...listOf(json.skills)]
        .flatMap((each) => [
          ...listOf(each.securityRequirements).map(({ schemes }) => schemes),
          ...listOf(each.security),
        ])
        .flatMap((schemes) => Object.keys(fieldsOf(schemes)));
      if (names.length === 0) notApplicable("the card has no security requirement");
      const unknown = names.find((name) => !Object.hasOwn(fieldsOf(json.securitySchemes), name));
      demand(unknown === undefined, "a scheme that securitySchemes declares", unknown);
    },
  }),
  cardCheck("card.security-urls", "The URLs of OAuth and OpenID schemes are absolute", {
    rule: "card-security",
    run({ card }) {
      for (const { key, value, path } of membersOf(Object.values(schemesOf(card.json)))) {
        if (key.endsWith("Url") && value) demand(URL.canParse(String(value)), `a URL in securitySchemes${path}`, value);
      }
    },
  }),
  cardCheck("card.extended-has-scheme", "A card that offers an extended one declares how to authenticate", {
    rule: "extended-auth",
    run({ agent, card }) {
      if (!agent.extendedCard) notApplicable("the card declares no extended card");
      demand(Object.keys(fieldsOf(card.json.securitySchemes)).length > 0, "a security scheme", "none");
    },
  }),
  cardCheck("card.no-secrets", "The card holds no password in a URL, and none of the run's credentials", {
    rule: "card-no-secrets",
    run({ card, settings }) {
      const redact = redactor(settings);
      for (const { value, path } of membersOf(card.json)) {
        if (typeof value !== "string") continue;
        const hasPassword = URL.canParse(value) && new URL(value).password !== "";
        // A test's token may be an ordinary word.
        const hasToken = /[?=]/.test(value) && redact(value) !== value;
        demand(!hasPassword && !hasToken, "no credentials", `a credential in ${path}`);
      }
    },
  }),
];

const caching = [
  cardCheck("card.max-age", "The card says how long it may be cached", {
    rule: "card-max-age",
    run({ card }) {
      const header = card.exchange.response?.headers["cache-control"];
      demand(/\bmax-age="?\d+/i.test(header ?? ""), "Cache-Control with a max-age", header);
    },
  }),
  cardCheck("card.etag", "The card has an ETag, which stays the same while the card does", {
    rule: "card-etag",
    async run({ card, get }) {
      const { request, response } = card.exchange;
      demand(/^(W\/)?"[^"]*"$/.test(response?.headers.etag ?? ""), "a quoted ETag", response?.headers.etag);
      const again = (await get(request.url, request.headers)).response;
      if (again?.body === response?.body) demandEqual(again?.headers.etag, response?.headers.etag, "the second ETag");
    },
  }),
  cardCheck("card.not-modified", "Asking with the current ETag gets 304, and with another gets the card", {
    rule: "card-conditional",
    async run({ card, get }) {
      const { request, response } = card.exchange;
      const etag = response?.headers.etag ?? notApplicable("the card has no ETag");
      for (const [tag, status] of [
        [etag, 304],
        ['"another"', 200],
      ] as const) {
        const answer = await get(request.url, { ...request.headers, "if-none-match": tag });
        demandEqual(answer.response?.status, status, "the status");
      }
    },
  }),
  cardCheck("card.vary", "A card that depends on the version asked for tells caches so", {
    rule: "card-conditional",
    run({ agent: { served } }) {
      const [first, second] = served.map(({ exchange }) => exchange.response);
      if (!second || first?.body === second.body) notApplicable("every version gets the same card");
      for (const { vary = "", "cache-control": control = "" } of [first?.headers ?? {}, second.headers]) {
        demand(/a2a-version|\*/i.test(vary) || /no-store|no-cache/i.test(control), "Vary: A2A-Version", vary);
      }
    },
  }),
];

const v03 = [
  cardCheck("card.v03-schema", "The card that 0.3 callers get has 0.3's required fields", {
    rule: "card-v03",
    run({ card }) {
      const problem = problemInV03("AgentCard", card.json);
      demand(!problem, "a card that the 0.3 schema allows", problem);
    },
  }),
  cardCheck("card.v03-preferred-transport", "The 0.3 card names its preferred transport", {
    rule: "card-preferred",
    run: ({ card }) => demand(card.json.preferredTransport, "preferredTransport", card.json.preferredTransport),
  }),
  cardCheck("card.v03-main-interface", "The 0.3 card's additional interfaces include the main one", {
    rule: "card-complete",
    run({ card: { json } }) {
      const listed = listOf(json.additionalInterfaces);
      if (listed.length === 0) notApplicable("the card has no additional interfaces");
      const main = listed.some(
        ({ url, transport }) => url === json.url && transport === (json.preferredTransport ?? "JSONRPC"),
      );
      demand(main, `an entry for ${json.url}`, listed);
    },
  }),
];

export const cardChecks = [...shape, ...security, ...caching, ...v03];
