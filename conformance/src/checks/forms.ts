// Rules of form that can be judged from one exchange alone.
import type { Dialect } from "../dialects/dialect.js";
import { fieldsOf, isFields, membersOf, parseJson } from "../json.js";
import { demand, show } from "../outcomes.js";
import type { Exchange } from "../wire/exchange.js";

export function demandValid(dialect: Dialect, exchanges: Exchange[]): void {
  for (const exchange of exchanges) {
    for (const payload of exchange.payloads) {
      const problem = exchange.operation && dialect.problemIn(exchange.operation, payload);
      demand(!problem, "an answer that the schema allows", problem, exchange);
    }
  }
}

export function demandCamelCase(json: unknown, exchange?: Exchange): void {
  for (const { key, path } of membersOf(json))
    demand(!/^[a-z]+(_[a-z0-9]+)+$/.test(key), "a camelCase name", path, exchange);
}

export function timestampsIn({ payloads }: Exchange): unknown[] {
  return [...membersOf(payloads)].filter(({ key }) => key === "timestamp").map(({ value }) => value);
}

export function demandUtc(exchange: Exchange): void {
  for (const time of timestampsIn(exchange)) {
    const inUtc = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?Z$/.test(String(time));
    demand(inUtc, "a time such as 2025-10-28T10:30:00.000Z", time, exchange);
  }
}

export function demandTypedDetails(exchange: Exchange): void {
  const details = exchange.error?.details ?? [];
  const typed = Array.isArray(details) && details.every((each) => isFields(each) && typeof each["@type"] === "string");
  demand(typed, "a list of objects with an @type", details, exchange);
}

/** With these, a server or its gateway turns a request away before reading it. */
const REFUSED_UNREAD: unknown[] = [401, 403, 405, 406, 408, 413, 415, 429, 431, 502, 503, 504];

/** A parse error and an invalid request. */
const NOT_A_REQUEST: unknown[] = [-32700, -32600];

export function demandEnvelopes(exchange: Exchange): void {
  const unread = REFUSED_UNREAD.includes(exchange.response?.status);
  const sent = show(fieldsOf(parseJson(exchange.request.body ?? "")).id ?? null);
  for (const { jsonrpc, id, ...members } of exchange.documents.map(fieldsOf)) {
    // Whoever has not read a request may not speak JSON-RPC at all.
    if (unread && jsonrpc === undefined) continue;
    // The id is null when it could not be made out (JSON-RPC 2.0, section 5).
    const idUnknown = "error" in members && (unread || NOT_A_REQUEST.includes(fieldsOf(members.error).code));
    const sound =
      jsonrpc === "2.0" &&
      (show(id) === sent || (idUnknown && id === null)) &&
      "result" in members !== "error" in members;
    demand(
      sound,
      `jsonrpc "2.0", the id ${sent} and one outcome`,
      { jsonrpc, id, members: Object.keys(members) },
      exchange,
    );
  }
}
