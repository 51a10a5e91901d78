// Serves a scenario on one binding, writing the wire by hand so that it can be as awkward as the scenario asks.
import type { IncomingMessage, ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { operations } from "@a2a-es/types";
import { Server, ServerCredentials, type ServerWritableStream, status } from "@grpc/grpc-js";
import { V1 } from "../dialects/v1.js";
import { type Fields, fieldsOf, parseJson } from "../json.js";
import { type Listening, listen, readText } from "../listen.js";
import { BINDING_NAMES, type Binding, type Headers, newExchange, OPERATIONS } from "../wire/exchange.js";
import { headersFrom } from "../wire/grpc.js";
import { recogniseRest } from "../wire/recognise.js";
import { type Received, type Responder, responderFor, type Scenario } from "./scenario.js";

const BASE_PATH = "/agent";
const REFUSAL = "The scenario refuses this call";
const ERROR_INFO = {
  "@type": "type.googleapis.com/google.rpc.ErrorInfo",
  reason: "UNSUPPORTED_OPERATION",
  domain: "a2a-protocol.org",
};

type Answerer = (call: Omit<Received, "index">) => ReturnType<Responder>;

interface ScenarioServer extends Listening {
  received: Received[];
}

export async function serveScenario(
  scenario: Scenario,
  binding: Binding,
  answer: [string, string],
): Promise<ScenarioServer> {
  const respond = responderFor(scenario, answer);
  const received: Received[] = [];
  const entries = scenario.interfaces ?? [{}];
  const endpoints = await Promise.all(
    entries.map((_, index) => {
      const answerer: Answerer = (call) => {
        received.push({ ...call, index });
        return respond(call.operation);
      };
      return binding === "grpc" ? grpcEndpoint(answerer) : httpEndpoint(binding, scenario, answerer);
    }),
  );
  const supportedInterfaces = entries.map(({ unreachable, ...entry }, index) => ({
    // Nothing can listen on port 0.
    url: endpoints[index]?.url.replace(/:\d+/, (port) => (unreachable ? ":0" : port)),
    protocolBinding: BINDING_NAMES[binding],
    protocolVersion: "1.0",
    ...scenario.extra,
    ...entry,
  }));
  const cardServer = await listen(async (request, response) => {
    if (request.url?.startsWith("/.well-known/agent-card.json"))
      writeJson(response, 200, cardOf(scenario, supportedInterfaces));
    else response.writeHead(404).end();
  });
  const close = async (): Promise<void> =>
    void (await Promise.all([cardServer, ...endpoints].map((each) => each.close())));
  return { url: cardServer.url, received, close };
}

function cardOf({ streaming = true, extra }: Scenario, supportedInterfaces: Fields[]): Fields {
  return {
    name: "Scenario",
    description: "Answers a client under test",
    version: "1.0.0",
    supportedInterfaces,
    capabilities: { streaming, ...extra },
    defaultInputModes: ["text/plain"],
    defaultOutputModes: ["text/plain"],
    skills: [{ id: "answer", name: "Answer", description: "Answers anything", tags: ["test"], ...extra }],
    ...extra,
  };
}

function writeJson(response: ServerResponse, code: number, json: unknown): void {
  response.writeHead(code, { "content-type": "application/json" }).end(JSON.stringify(json));
}

async function readCall(binding: Binding, request: IncomingMessage): Promise<Omit<Received, "index">> {
  const { method = "", url = "" } = request;
  const headers = request.headers as Headers;
  const body = await readText(request);
  const exchange = newExchange({ method, url: `http://${headers.host}${url}`, headers, body });
  const json = fieldsOf(parseJson(body));
  const { pathname, searchParams } = new URL(exchange.request.url);
  // Section 3.6.1 lets the version come as a parameter.
  const call = { exchange, headers: { "a2a-version": searchParams.get("A2A-Version") ?? "", ...headers } };
  if (binding === "jsonrpc") {
    const operation =
      pathname === BASE_PATH ? OPERATIONS.find((each) => operations[each].name === json.method) : undefined;
    return { ...call, operation, params: fieldsOf(json.params) };
  }
  const route = pathname.startsWith(BASE_PATH) ? recogniseRest(method, pathname.slice(BASE_PATH.length)) : undefined;
  return {
    ...call,
    operation: route?.operation,
    params: { ...Object.fromEntries(searchParams), ...json, ...route?.params },
  };
}

async function httpEndpoint(binding: Binding, scenario: Scenario, answerer: Answerer): Promise<Listening> {
  const { spell = (json) => [`data: ${json}\n\n`] } = scenario;
  const { url, close } = await listen(async (request, response) => {
    const call = await readCall(binding, request);
    const payloads = answerer(call);
    const envelope = { jsonrpc: "2.0", id: fieldsOf(parseJson(call.exchange.request.body ?? "")).id ?? null };
    const wrap = (result: unknown): unknown => (binding === "rest" ? result : { ...envelope, result });
    if (!payloads || !call.operation) {
      const status = { code: 400, status: "FAILED_PRECONDITION", message: REFUSAL, details: [ERROR_INFO] };
      if (binding === "rest") return writeJson(response, 400, { error: status });
      return writeJson(response, 200, { ...envelope, error: { code: -32004, message: REFUSAL, data: [ERROR_INFO] } });
    }
    if (!operations[call.operation].streaming) return writeJson(response, 200, wrap(payloads[0]));
    response.writeHead(200, { "content-type": "text/event-stream; charset=utf-8" });
    for (const piece of payloads.flatMap((payload, index) => spell(JSON.stringify(wrap(payload)), index))) {
      response.write(piece);
      // So that the pieces arrive apart.
      await sleep(2);
    }
    response.end();
  });
  return { url: url + BASE_PATH, close };
}

async function grpcEndpoint(answerer: Answerer): Promise<Listening> {
  const server = new Server();
  for (const operation of OPERATIONS) {
    const { stub, input, output } = V1.grpcMethod(operation);
    // On the wire, a unary answer is a stream of one.
    const handler = (call: ServerWritableStream<unknown, unknown>): void => {
      const params = fieldsOf(input.toJSON(call.request));
      const headers = headersFrom(call.metadata);
      const exchange = newExchange({
        method: "GRPC",
        url: `http://${call.getHost()}${stub.path}`,
        headers,
        body: JSON.stringify(params),
      });
      const payloads = answerer({ operation, headers, params, exchange });
      for (const payload of payloads ?? []) call.write(output.fromJSON(payload));
      if (payloads) call.end();
      else call.emit("error", { code: status.FAILED_PRECONDITION, details: REFUSAL });
    };
    server.register(stub.path, handler, stub.responseSerialize, stub.requestDeserialize, "serverStream");
  }
  const port = await promisify(server.bindAsync).call(server, "127.0.0.1:0", ServerCredentials.createInsecure());
  return { url: `127.0.0.1:${port}`, close: async () => server.forceShutdown() };
}
