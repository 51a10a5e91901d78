import { A2AError } from "@a2a-es/core";
import { parseJson } from "@a2a-es/core/binding";
import type { AgentServer } from "@a2a-es/server";
import type { NodeResponse } from "../http-adapter.js";
import { type AppRequest, hostedHandler, hostedRequest } from "./hosted-exchange.js";
import { type HttpHandler, httpHandler } from "./http.js";

/** What body-parser, and so `express.json()`, adds to its errors. */
interface ParserError {
  type?: string;
  message?: string;
  body?: string;
  limit?: number;
}

type ErrorHandler = (
  error: ParserError,
  request: AppRequest,
  response: NodeResponse,
  next: (error: unknown) => void,
) => void;

/** How each of the parser's refusals is put to an A2A caller. */
const REFUSALS = new Map<string | undefined, (error: ParserError) => A2AError>([
  ["entity.parse.failed", notAnObject],
  ["entity.too.large", tooLargeForParser],
  ["charset.unsupported", unreadable],
  ["encoding.unsupported", unreadable],
]);

/**
 * The card, JSON-RPC and REST as Express middleware, before or after a body parser.
 *
 * ```ts
 * app.use("/a2a", expressHandler(server));
 * ```
 */
export function expressHandler(server: AgentServer): [HttpHandler, ErrorHandler] {
  const handle = hostedHandler(server);
  const onError: ErrorHandler = (error, request, response, next) => {
    const refusal = REFUSALS.get(error?.type);
    // An error skips the app's middleware, its authentication too, so the call must not run. Every POST reads its
    // body first, and this one's only throws.
    if (!refusal || request.method !== "POST") return next(error);
    const body = (): never => {
      throw refusal(error);
    };
    handle({ ...hostedRequest(request, response), body }, () => next(error));
  };
  return [httpHandler(server), onError];
}

/** The parser also fails on valid JSON that is not an object. For any other text, `parseJson` throws its own error. */
function notAnObject({ body }: ParserError): A2AError {
  parseJson(String(body));
  return new A2AError("INVALID_REQUEST", "Expected a JSON object");
}

function tooLargeForParser({ limit }: ParserError): A2AError {
  return new A2AError("MESSAGE_TOO_LARGE", `The message is larger than the app's body parser allows: ${limit} bytes`);
}

function unreadable({ message }: ParserError): A2AError {
  return new A2AError("CONTENT_TYPE_NOT_SUPPORTED", `The body cannot be read: ${message}`, { httpStatus: 415 });
}
