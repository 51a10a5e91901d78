// Translating to 0.3 and back loses nothing, apart from the list in docs/versions.md.
import { readFileSync } from "node:fs";
import { A2AService } from "@a2a-es/proto";
import { getOption } from "@bufbuild/protobuf";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { field_behavior } from "../../proto/src/gen/es/google/api/field_behavior_pb.js";
import { messageArbitrary } from "../../types/test/arbitraries.js";
import { cardForBoth, JSONRPC_V03, REST_V03, readAnyCard } from "./index.js";
import { GRPC_V03 } from "./node/index.js";

const RUNS = { seed: 3, numRuns: 150 };
const viaJson = (value) => JSON.parse(JSON.stringify(value ?? null));
const required = (field) =>
  getOption(field, field_behavior).length > 0 ||
  (field.parent.name === "TaskPushNotificationConfig" && /id$/.test(field.name));
const find = (dialect, method) => dialect.operations.find((operation) => operation.method === method);

/** Without a slash in an id, where it would split a resource name, and without empty metadata. */
function tidy(value) {
  return JSON.parse(JSON.stringify(value), (key, each) => {
    if (key === "metadata" && JSON.stringify(each) === "{}") return undefined;
    return /^(id|taskId)$/.test(key) && typeof each === "string" ? each.replaceAll("/", "_") : each;
  });
}

function withoutTenant(config) {
  const { tenant, ...rest } = config;
  return rest;
}

/** A request with what 0.3 cannot say, or says only by default, taken out. */
function expressibleRequest(method, input, format) {
  const request = withoutTenant(tidy(input));
  const { configuration } = request;
  if (request.message) request.configuration = { ...configuration };
  if (configuration?.taskPushNotificationConfig) {
    const { taskId, ...webhook } = withoutTenant(configuration.taskPushNotificationConfig);
    request.configuration.taskPushNotificationConfig = webhook;
  }
  if (format === "JSON-RPC" && method === "listTaskPushNotificationConfigs") return { taskId: request.taskId };
  if (format !== "JSON-RPC") {
    for (const holder of [request, request.configuration]) if (holder?.historyLength === 0) delete holder.historyLength;
    if (method === "cancelTask") delete request.metadata;
  }
  return request;
}

function expressibleResponse(input, format) {
  const response = withoutTenant(tidy(input));
  if (response.configs) response.configs = response.configs.map(withoutTenant);
  if (format === "JSON-RPC") delete response.nextPageToken;
  return response;
}

const SCHEMA_NAMES = {
  sendMessage: ["MessageSendParams", "SendMessageResult"],
  sendStreamingMessage: ["MessageSendParams", "StreamResult"],
  getTask: ["TaskQueryParams", "Task"],
  createTaskPushNotificationConfig: ["TaskPushNotificationConfig", "TaskPushNotificationConfig"],
};
const schema = JSON.parse(
  readFileSync(new URL("../../types/schemas/v03/jsonrpc.schema.json", import.meta.url), "utf8"),
);
const ajv = new Ajv2020().addSchema(schema, "old");
const expectValid = (name, json) => expect(ajv.validate(`old#/$defs/${name}`, json), ajv.errorsText()).toBe(true);

describe.each([
  ["JSON-RPC", JSONRPC_V03],
  ["REST", REST_V03],
  ["gRPC", GRPC_V03],
])("%s", (format, dialect) => {
  test.each(dialect.operations.filter(({ method }) => method !== "getExtendedAgentCard"))("$method", (operation) => {
    const { input, output } = A2AService.method[operation.method];
    const carry = (direction, json) => {
      const codec = dialect.codecs?.[operation.name][direction];
      const name = format === "JSON-RPC" && SCHEMA_NAMES[operation.method]?.[direction === "request" ? 0 : 1];
      if (name) expectValid(name, viaJson(json));
      return codec ? codec.decode(codec.encode(json)) : viaJson(json);
    };
    fc.assert(
      fc.property(messageArbitrary(input, required), messageArbitrary(output, required), (anyRequest, anyResponse) => {
        const request = expressibleRequest(operation.method, anyRequest, format);
        expect(operation.readRequest(carry("request", operation.writeRequest(request)))).toStrictEqual(request);
        const response = expressibleResponse(anyResponse, format);
        expect(operation.readResponse(carry("response", operation.writeResponse(response)))).toStrictEqual(response);
      }),
      RUNS,
    );
  });

  test("a tenant is refused rather than dropped", () => {
    expect(() => find(dialect, "getTask").writeRequest({ id: "t", tenant: "acme" })).toThrow(
      "tenant: A2A 0.3 has no field",
    );
  });
});

test("a card comes back whole from the document for both generations, and from 0.3's own", () => {
  const supportedInterfaces = [{ url: "https://agent.example", protocolBinding: "GRPC", protocolVersion: "0.3" }];
  const { writeResponse, readResponse } = find(JSONRPC_V03, "getExtendedAgentCard");
  fc.assert(
    fc.property(messageArbitrary(A2AService.method.getExtendedAgentCard.output, required), (any) => {
      const card = readAnyCard({ ...any, supportedInterfaces });
      expect(card).toStrictEqual({ ...any, supportedInterfaces });
      expect(readAnyCard(viaJson(cardForBoth(card)))).toStrictEqual(card);
      const { signatures, ...unsigned } = card;
      expect(readResponse(viaJson(writeResponse(card)))).toStrictEqual(unsigned);
    }),
    RUNS,
  );
});

describe("what only 0.3 can say", () => {
  const { readResponse } = find(JSONRPC_V03, "sendStreamingMessage");

  test("the state `unknown`, a time without an offset, and events without their tags", () => {
    expect(readResponse({ id: "t", status: { state: "unknown", timestamp: "2025-01-01T10:00:00.123456" } })).toEqual({
      task: { id: "t", status: { state: "TASK_STATE_UNSPECIFIED", timestamp: "2025-01-01T10:00:00.123456Z" } },
    });
    expect(
      readResponse({ messageId: "m", role: "agent", parts: [{ type: "text", text: "a" }, { text: "b" }] }).message
        .parts,
    ).toEqual([{ text: "a" }, { text: "b" }]);
  });

  test("of a webhook's several schemes the first is kept", () => {
    const pushNotificationConfig = { url: "https://hook.example", authentication: { schemes: ["Bearer", "Basic"] } };
    expect(
      find(JSONRPC_V03, "createTaskPushNotificationConfig").readRequest({ taskId: "t", pushNotificationConfig }),
    ).toEqual({
      id: "t",
      taskId: "t",
      url: "https://hook.example",
      authentication: { scheme: "Bearer" },
    });
  });
});
