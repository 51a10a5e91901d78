// What is particular to the JSON-RPC binding (section 9).

import { type Fields, fieldsOf, parseJson } from "../json.js";
import { demand, demandEqual, show } from "../outcomes.js";
import type { CallOptions, Tester } from "../run/tester.js";
import type { ErrorName } from "../wire/errors.js";
import { type Exchange, mediaTypeOf } from "../wire/exchange.js";
import { check, type InterfaceCheck } from "./check.js";
import { demandEnvelopes } from "./forms.js";
import { extendedCard, jsonRpc } from "./needs.js";
import { lookUp } from "./requests.js";

/** Replaces a valid request's body. A text is sent as it is. */
function rewritten(change: (envelope: Fields) => unknown): CallOptions {
  return {
    tamper(request) {
      const changed = change(fieldsOf(parseJson(request.body ?? "")));
      request.body = typeof changed === "string" ? changed : JSON.stringify(changed);
    },
  };
}

function badEnvelope(
  name: string,
  what: string,
  errors: ErrorName[],
  change: (envelope: Fields) => unknown,
): InterfaceCheck<Exchange> {
  return check(`jsonrpc.${name}`, `${what} gets its standard error code`, {
    rule: "jsonrpc-errors",
    on: jsonRpc,
    async run(t) {
      const { exchange } = await lookUp(t, rewritten(change));
      t.demandError(exchange, errors);
      return exchange;
    },
  });
}

const parseError = badEnvelope(
  "parse-error",
  "A body that is not JSON",
  ["PARSE_ERROR"],
  () => '{"jsonrpc":"2.0","id":',
);

const envelopes = [
  parseError,
  badEnvelope("not-an-object", "A number in place of a request", ["INVALID_REQUEST"], () => 42),
  badEnvelope("empty-batch", "An empty list in place of a request", ["INVALID_REQUEST"], () => []),
  badEnvelope("no-version", "A request without jsonrpc", ["INVALID_REQUEST"], (each) => ({
    ...each,
    jsonrpc: undefined,
  })),
  badEnvelope("wrong-version", 'A request with jsonrpc "1.0"', ["INVALID_REQUEST"], (each) => ({
    ...each,
    jsonrpc: "1.0",
  })),
  badEnvelope("no-method", "A request without a method", ["INVALID_REQUEST"], (each) => ({
    ...each,
    method: undefined,
  })),
  badEnvelope("method-type", "A number as the method", ["INVALID_REQUEST"], (each) => ({ ...each, method: 7 })),
  badEnvelope("id-type", "An object as the id", ["INVALID_REQUEST"], (each) => ({ ...each, id: { nested: 1 } })),
  badEnvelope("unknown-method", "A method that does not exist", ["METHOD_NOT_FOUND"], (each) => ({
    ...each,
    method: "NoSuchMethod",
  })),
  badEnvelope("params-type", "A text as the parameters", ["INVALID_PARAMS"], (each) => ({ ...each, params: "none" })),
  check("jsonrpc.parse-error-id", "The answer to a body that is not JSON has a null id", {
    rule: "jsonrpc-envelope",
    given: parseError,
    run: (_, { documents }) => demandEqual(fieldsOf(documents[0]).id, null, "the id"),
  }),
];

const ids = Object.entries({ string: "zoë-7", number: 1234567, zero: 0, "numeric-string": "42" }).map(([kind, id]) =>
  check(`jsonrpc.id-${kind}`, `The id ${show(id)} comes back as it was sent`, {
    rule: "jsonrpc-envelope",
    on: jsonRpc,
    async run(t) {
      const { exchange } = await lookUp(
        t,
        rewritten((envelope) => ({ ...envelope, id })),
      );
      demandEqual(fieldsOf(exchange.documents[0]).id, id, "the id");
    },
  }),
);

function isWellFormed({ request }: Exchange): boolean {
  const { jsonrpc, method, id, params = {} } = fieldsOf(parseJson(request.body ?? ""));
  return jsonrpc === "2.0" && typeof method === "string" && typeof id !== "object" && typeof params === "object";
}

/** JSON-RPC 2.0 reserves these (its section 5.1). A gateway's refusal has some other code, or none. */
function isReserved(code: unknown): boolean {
  return typeof code === "number" && code >= -32768 && code <= -32000;
}

/** The answers that came from the JSON-RPC layer, to requests that it could read. */
async function answered(t: Tester): Promise<Exchange[]> {
  await lookUp(t);
  return t.link.traffic.filter(
    (each) => each.payloads.length > 0 || (isReserved(each.error?.code) && isWellFormed(each)),
  );
}

const audits = [
  check("jsonrpc.envelope", "Every response has the version, the request's id, and a result or an error but not both", {
    rule: "jsonrpc-envelope",
    on: jsonRpc,
    audit: true,
    async run(t) {
      for (const exchange of await answered(t)) demandEnvelopes(exchange);
    },
  }),
  check("jsonrpc.media-type", "Every response that is not a stream is application/json", {
    rule: "jsonrpc-media-type",
    on: jsonRpc,
    audit: true,
    async run(t) {
      for (const exchange of await answered(t)) {
        const type = mediaTypeOf(exchange.response);
        demand(type === "application/json" || type === "text/event-stream", "application/json", type, exchange);
      }
    },
  }),
];

const withoutParams = check("jsonrpc.no-params", "The extended card can be asked for without parameters", {
  rule: "jsonrpc-no-params",
  on: jsonRpc,
  needs: [extendedCard],
  async run(t) {
    const options = rewritten((envelope) => ({ ...envelope, params: t.link.tenant ? envelope.params : undefined }));
    const { exchange } = await t.call("getExtendedAgentCard", {}, options);
    if (exchange.error) t.demandError(exchange, ["EXTENDED_AGENT_CARD_NOT_CONFIGURED", "UNAUTHENTICATED"]);
  },
});

export const jsonRpcChecks = [...envelopes, ...ids, withoutParams, ...audits];
