// The form of every protocol object that an interface sent during the run.
import { type Member, membersOf } from "../json.js";
import { demand, notApplicable } from "../outcomes.js";
import type { Tester } from "../run/tester.js";
import type { Exchange } from "../wire/exchange.js";
import { check } from "./check.js";
import { demandCamelCase, demandUtc, timestampsIn } from "./forms.js";
import { json } from "./needs.js";
import { answered } from "./send.js";

/** Each member of every protocol object that the interface has sent. */
function* membersSeen(t: Tester): Generator<Member & { exchange: Exchange }> {
  for (const exchange of t.link.traffic)
    for (const member of membersOf(exchange.payloads)) yield { ...member, exchange };
}

export const wireChecks = [
  check("wire.schema", "Every task, message, event and config in the run has the schema's shape", {
    rule: "schema",
    given: answered,
    audit: true,
    run: (t) => t.demandValid(t.link.traffic),
  }),
  check("wire.camel-case", "Every field name is in camelCase", {
    rule: "camel-case",
    on: json,
    given: answered,
    audit: true,
    run(t) {
      for (const exchange of t.link.traffic) demandCamelCase(exchange.payloads, exchange);
    },
  }),
  check("wire.enum-names", "Every state and role is written as its protobuf name", {
    rule: "enum-names",
    on: json,
    given: answered,
    audit: true,
    run(t) {
      for (const { key, value, path, exchange } of membersSeen(t)) {
        const prefix = key === "state" ? "TASK_STATE_" : key === "role" && "ROLE_";
        if (prefix) demand(String(value).startsWith(prefix), `${prefix}… in ${path}`, value, exchange);
      }
    },
  }),
  check("wire.timestamps", "Every timestamp is ISO 8601 and ends in Z", {
    rule: "timestamps",
    on: json,
    given: answered,
    audit: true,
    run(t) {
      const { traffic } = t.link;
      if (traffic.flatMap(timestampsIn).length === 0) notApplicable("the agent sends no timestamps");
      for (const exchange of traffic) demandUtc(exchange);
    },
  }),
];
