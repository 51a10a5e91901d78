// The JSON-RPC binding (section 9), read from the raw wire.
import { randomUUID } from "node:crypto";
import { fieldsOf } from "../json.js";
import { demand } from "../outcomes.js";
import { type Exchange, newExchange, type TlsSettings, type Transport } from "./exchange.js";
import { documentsOf, fetchText } from "./http.js";

export function jsonRpcTransport(url: string, tls: TlsSettings | undefined): Transport {
  return {
    call({ operation, name, params, headers, tamper, signal, record }) {
      const body = JSON.stringify({ jsonrpc: "2.0", id: randomUUID(), method: name, params });
      const request = { method: "POST", url, headers: { "content-type": "application/json", ...headers }, body };
      tamper?.(request);
      const exchange = newExchange(request, operation);
      record(exchange);
      return jsonRpcPayloads(exchange, documentsOf(exchange, fetchText(exchange, { signal, tls })));
    },
  };
}

export async function* jsonRpcPayloads(
  exchange: Exchange,
  documents: AsyncIterable<unknown>,
): AsyncGenerator<unknown, void> {
  const refusedByHttp = (): boolean => Number(exchange.response?.status) >= 300;
  for await (const document of documents) {
    const { result, error } = fieldsOf(document);
    if (error !== undefined && error !== null) {
      const { code, message, data } = fieldsOf(error);
      exchange.error = { code, message, details: data };
      return;
    }
    if (refusedByHttp()) break;
    demand(result !== undefined, "a JSON-RPC response with a result or an error", document, exchange);
    yield result;
  }
  if (refusedByHttp()) exchange.error = { code: undefined, message: undefined, details: undefined };
}
