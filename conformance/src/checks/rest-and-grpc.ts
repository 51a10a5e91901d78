// What is particular to gRPC (section 10) and to REST (section 11).
import { randomUUID } from "node:crypto";
import { fieldsOf } from "../json.js";
import { demand, demandEqual } from "../outcomes.js";
import type { CallOptions } from "../run/tester.js";
import { describeOutcome } from "../wire/errors.js";
import { mediaTypeOf, type WireRequest } from "../wire/exchange.js";
import { RAW_BYTES } from "../wire/grpc.js";
import { check } from "./check.js";
import { errorsSeen } from "./errors.js";
import { grpc, rest } from "./needs.js";
import { lookUp, requestFor } from "./requests.js";

const A2A_JSON = "application/a2a+json";

const changed = (change: (request: WireRequest) => Partial<WireRequest>): CallOptions => ({
  tamper: (request) => Object.assign(request, change(request)),
});

export const restChecks = [
  check("rest.takes-a2a-json", `A body of type ${A2A_JSON} is read`, {
    rule: "rest-media-type",
    on: rest,
    messages: 1,
    run: async (t) =>
      t.refused("TASK_NOT_FOUND", "sendMessage", await requestFor(t, "sendMessage"), {
        headers: { "content-type": A2A_JSON },
      }),
  }),
  check("rest.media-type", `Every response that is not a stream is ${A2A_JSON} or application/json`, {
    rule: "rest-media-type",
    on: rest,
    audit: true,
    async run(t) {
      const errors = (await errorsSeen(t)).map(([, exchange]) => exchange);
      for (const exchange of [...errors, ...t.link.traffic.filter(({ payloads }) => payloads.length > 0)]) {
        const type = mediaTypeOf(exchange.response);
        demand([A2A_JSON, "application/json", "text/event-stream"].includes(type), A2A_JSON, type, exchange);
      }
    },
  }),
  check("rest.malformed-json", "A body that is not JSON gets 400", {
    rule: "validate",
    on: rest,
    messages: 1,
    run: (t) =>
      t.refused(
        "PARSE_ERROR",
        "sendMessage",
        {},
        changed(() => ({ body: '{"message":' })),
      ),
  }),
  check("rest.unknown-path", "A path that is not in the binding gets 404", {
    rule: "rest-routes",
    on: rest,
    async run(t) {
      const { exchange } = await lookUp(
        t,
        changed(({ url }) => ({ url: url.replace("/tasks/", "/chores/") })),
      );
      t.demandError(exchange, "METHOD_NOT_FOUND");
    },
  }),
  check("rest.wrong-verb", "GET on the path for sending is refused", {
    rule: "rest-routes",
    on: rest,
    messages: 1,
    run: (t) =>
      t.refused(
        "METHOD_NOT_FOUND",
        "sendMessage",
        {},
        changed(() => ({ method: "GET", body: undefined })),
      ),
  }),
  check("rest.encoded-id", "A task id with characters that need escaping is looked up like any other", {
    rule: "rest-query",
    on: rest,
    run: (t) => t.refused(["TASK_NOT_FOUND", "INVALID_PARAMS"], "getTask", { id: `zoë ${randomUUID()}?#` }),
  }),
  check("rest.query-types", "Numbers, booleans, states and times are read from a query", {
    rule: "rest-query",
    on: rest,
    run: (t) =>
      t.ok("listTasks", {
        pageSize: 1,
        includeArtifacts: false,
        status: "TASK_STATE_WORKING",
        statusTimestampAfter: "2025-11-09T10:30:00Z",
      }),
  }),
  check("rest.error-body", "Every error is a google.rpc.Status under `error`, with the HTTP status as its code", {
    rule: "rest-errors",
    on: rest,
    audit: true,
    async run(t) {
      for (const [{ code }, exchange] of await errorsSeen(t)) {
        const document = exchange.documents.at(-1);
        demand(
          fieldsOf(fieldsOf(document).error).code === code,
          `a body whose error.code is ${code}`,
          document,
          exchange,
        );
      }
    },
  }),
];

export const grpcChecks = [
  check("grpc.unknown-method", "A method that does not exist gets UNIMPLEMENTED", {
    rule: "grpc-service",
    on: grpc,
    async run(t) {
      const { exchange } = await lookUp(
        t,
        changed(({ url }) => ({ url: `${url}Twice`, body: RAW_BYTES })),
      );
      t.demandError(exchange, "METHOD_NOT_FOUND");
    },
  }),
  check("grpc.malformed-message", "Bytes that are not protobuf get an error, and are not taken for a request", {
    rule: "grpc-service",
    on: grpc,
    async run(t) {
      // A field that promises 127 bytes and has one.
      const { exchange } = await lookUp(
        t,
        changed(() => ({ body: `${RAW_BYTES}127f61` })),
      );
      const refused = ["INVALID_ARGUMENT", "INTERNAL", "UNKNOWN"].includes(String(exchange.error?.code));
      demand(refused, "INVALID_ARGUMENT or INTERNAL", describeOutcome(exchange));
    },
  }),
  check("grpc.unknown-field", "A field number that the schema lacks is skipped", {
    rule: "unknown-fields",
    on: grpc,
    async run(t) {
      const field = (tag: string, text: string): string => {
        const bytes = Buffer.from(text);
        return tag + Buffer.concat([Buffer.of(bytes.length), bytes]).toString("hex");
      };
      // The tenant, the id, and field 99.
      const body = RAW_BYTES + field("0a", t.link.tenant ?? "") + field("12", randomUUID()) + field("9a06", "future");
      t.demandError(
        (
          await lookUp(
            t,
            changed(() => ({ body })),
          )
        ).exchange,
        "TASK_NOT_FOUND",
      );
    },
  }),
  check("grpc.status-details", "The status in an error's details has the code of the call", {
    rule: "grpc-status",
    on: grpc,
    audit: true,
    async run(t) {
      for (const [{ code }, { documents }] of await errorsSeen(t)) {
        for (const status of documents) demandEqual(fieldsOf(status).code, code, "the code in the details");
      }
    },
  }),
];
