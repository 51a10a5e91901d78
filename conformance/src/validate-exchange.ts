// Judging one exchange that was captured elsewhere, such as by an inspector.
import { type RuleId, ruleById } from "./catalogue/index.js";
import type { Rule } from "./catalogue/rule.js";
import { demandCamelCase, demandEnvelopes, demandTypedDetails, demandUtc, demandValid } from "./checks/forms.js";
import { dialectOf } from "./dialects/index.js";
import { parseJson } from "./json.js";
import { Violation } from "./outcomes.js";
import type { Protocol } from "./wire/errors.js";
import { type Exchange, newExchange, type Operation, type WireResponse } from "./wire/exchange.js";
import { documentsOf } from "./wire/http.js";
import { jsonRpcPayloads } from "./wire/jsonrpc.js";
import { restPayloads } from "./wire/rest.js";

export interface CapturedExchange extends Protocol {
  /** Under its 1.0 name, such as `getTask`. */
  operation: Operation;
  requestBody?: string;
  /** Header names are in lower case. For gRPC, the body has each message as ProtoJSON on a line of its own. */
  response: WireResponse;
}

export interface Problem {
  rule: Rule;
  expected: string;
  actual: string;
}

async function readPayloads({ binding, response }: CapturedExchange, exchange: Exchange): Promise<void> {
  const documents = documentsOf(exchange, [response.body]);
  const lines = (): unknown[] =>
    response.status === "OK" ? response.body.split("\n").filter(Boolean).map(parseJson) : [];
  const payloads =
    binding === "grpc" ? lines() : (binding === "rest" ? restPayloads : jsonRpcPayloads)(exchange, documents);
  for await (const payload of payloads) exchange.payloads.push(payload);
}

/** The rules of form that an answer breaks: its envelope, the schema, and how names, times and errors are written. */
export async function validateExchange(captured: CapturedExchange): Promise<Problem[]> {
  const { binding, version, operation, response } = captured;
  const exchange = {
    ...newExchange({ method: "", url: "", headers: {}, body: captured.requestBody }, operation),
    response,
  };
  const dialect = dialectOf(captured);
  const judges: [RuleId, boolean, () => unknown][] = [
    [binding === "jsonrpc" ? "jsonrpc-envelope" : "schema", true, () => readPayloads(captured, exchange)],
    ["jsonrpc-envelope", binding === "jsonrpc" && captured.requestBody !== undefined, () => demandEnvelopes(exchange)],
    ["schema", true, () => demandValid(dialect, [exchange])],
    ["camel-case", true, () => demandCamelCase(exchange.payloads)],
    ["timestamps", true, () => demandUtc(exchange)],
    ["error-details", true, () => demandTypedDetails(exchange)],
  ];
  const problems: Problem[] = [];
  for (const [id, applies, judge] of judges) {
    const rule = ruleById(id);
    try {
      if (applies && rule.sections[version]) await judge();
    } catch (error) {
      if (!(error instanceof Violation)) throw error;
      problems.push({ rule, expected: error.expected, actual: error.actual });
    }
  }
  return problems;
}
