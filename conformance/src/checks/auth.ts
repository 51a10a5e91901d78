// Credentials (section 7) and the extended card (section 13.3).
import { cannotTest, demand, show } from "../outcomes.js";
import { secretsOf } from "../run/credentials.js";
import type { Tester } from "../run/tester.js";
import { describeOutcome, isServerFault } from "../wire/errors.js";
import { type Exchange, OPERATIONS } from "../wire/exchange.js";
import { check } from "./check.js";
import { credentials, extendedCard, json, offering, secured, testableIf, toCall } from "./needs.js";
import { costOf, lookUp, nameOf, requestFor, slugOf } from "./requests.js";

/** The call was stopped at the door: it neither succeeded nor got as far as looking for its task. */
function demandTurnedAway(t: Tester, exchange: Exchange): void {
  const { error } = exchange;
  const turnedAway = error && !t.endedIn(exchange, "TASK_NOT_FOUND") && !isServerFault(error);
  demand(
    turnedAway || t.endedIn(exchange, "UNAUTHENTICATED"),
    "a refusal for lack of credentials",
    describeOutcome(exchange),
  );
}

/** A certificate is presented on every connection, so there is no calling without it. */
const canBeAnonymous = testableIf(
  ({ settings }) => !settings.tls?.cert || settings.headers,
  "the only credential is a certificate",
);

const forged = check("auth.forged", "Invalid credentials are refused", {
  rule: "authenticate",
  needs: [secured, credentials],
  run: async (t) => demandTurnedAway(t, (await lookUp(t, { as: "forged" })).exchange),
});

const authentication = [
  ...OPERATIONS.map((operation) => {
    const isCard = operation === "getExtendedAgentCard";
    return check(`auth.${slugOf(operation)}`, `${nameOf(operation)} without credentials is refused`, {
      rule: isCard ? "extended-auth" : "authenticate",
      on: offering(operation),
      needs: [...(isCard ? [] : [secured]), canBeAnonymous, ...toCall(operation)],
      messages: costOf(operation),
      run: async (t) =>
        demandTurnedAway(t, (await t.call(operation, await requestFor(t, operation), { as: "anonymous" })).exchange),
    });
  }),
  forged,
  check("auth.status", "A call without credentials gets 401 or UNAUTHENTICATED", {
    rule: "auth-status",
    needs: [secured, canBeAnonymous],
    async run(t) {
      const { exchange } = await lookUp(t, { as: "anonymous" });
      // Section 3.3.2 allows JSON-RPC a code of the server's own.
      const code = Number(exchange.error?.code);
      if (!(code === -32000 || (code < -32009 && code >= -32099))) t.demandError(exchange, "UNAUTHENTICATED");
    },
  }),
  check("auth.challenge", "A call without credentials is told which scheme to use", {
    rule: "auth-challenge",
    on: json,
    needs: [secured, canBeAnonymous],
    async run(t) {
      const header = (await lookUp(t, { as: "anonymous" })).exchange.response?.headers["www-authenticate"];
      demand(header, "a WWW-Authenticate header", header);
    },
  }),
  check("auth.not-echoed", "No answer repeats the caller's credentials", {
    rule: "secrets",
    needs: [credentials],
    audit: true,
    async run(t) {
      await lookUp(t);
      // A short one could be any word, and other headers may be no secret.
      const { headers: { authorization = "" } = {}, apiKey } = t.run.settings;
      const secrets = secretsOf({ headers: { authorization }, apiKey }).filter(([secret]) => secret.length >= 12);
      if (secrets.length === 0) cannotTest("needs a token, key or password too long to turn up by chance");
      for (const exchange of t.link.traffic) {
        const answer = show(exchange.response);
        for (const [secret] of secrets) demand(!answer.includes(secret), "no credentials", secret, exchange);
      }
    },
  }),
];

const extended = check("extended-card.get", "The extended card is a valid card, or is said not to be configured", {
  rule: "extended-card",
  needs: [extendedCard, credentials],
  async run(t): Promise<Exchange> {
    const { exchange } = await t.call("getExtendedAgentCard", {});
    if (exchange.error) t.demandError(exchange, "EXTENDED_AGENT_CARD_NOT_CONFIGURED");
    t.demandValid();
    return exchange;
  },
});

const extendedCaching = check("extended-card.private", "The extended card is not marked for shared caches", {
  rule: "extended-caching",
  on: json,
  given: extended,
  run(_, { response }) {
    const header = response?.headers["cache-control"] ?? "";
    demand(!/\b(public|s-maxage)\b/i.test(header), "a Cache-Control that keeps it private", header);
  },
});

export const authChecks = [...authentication, extended, extendedCaching];
