import { describe, expect, test } from "vitest";
import {
  readListTasksRequest,
  readListTasksResponse,
  readPart,
  readSendMessageRequest,
  readTaskStatus,
} from "./index.js";

const send = (message) => () =>
  readSendMessageRequest({ message: { messageId: "m", role: "ROLE_USER", parts: [{ text: "" }], ...message } });
const nested = (depth) => JSON.parse(`${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`);

describe("errors name the field and what was expected", () => {
  test.each([
    [{ role: "user" }, 'message.role: expected one of ROLE_USER, ROLE_AGENT, got "user"'],
    [{ role: 0 }, "message.role: is required: expected one of ROLE_USER, ROLE_AGENT"],
    [{ role: "toString" }, "message.role: expected one of"],
    [{ messageId: "" }, "message.messageId: is required: expected a non-empty string"],
    [{ messageId: 7 }, "message.messageId: expected a string, got 7"],
    [{ message_id: "other" }, "message.messageId: expected one spelling"],
    [{ parts: [] }, "message.parts: is required: expected at least one element"],
    [{ parts: "hi" }, "message.parts: expected an array, got a string"],
    [{ parts: [null] }, "message.parts[0]: expected an object, got null"],
    [{ parts: [{}] }, "message.parts[0]: expected exactly one of text, raw, url, data, got none"],
    [
      { parts: [{ text: "" }, { text: "a", url: "b" }] },
      "message.parts[1]: expected exactly one of text, raw, url, data, got text and url",
    ],
    [{ parts: [{ raw: "not base64!" }] }, "message.parts[0].raw: expected a base64 string"],
    [{ parts: [{ raw: "AAAAA" }] }, "message.parts[0].raw: expected a base64 string"],
    [{ parts: [{ raw: "AA=A" }] }, "message.parts[0].raw: expected a base64 string"],
    [{ parts: [{ data: nested(101) }] }, "message.parts[0].data: expected JSON nested at most 100 deep"],
    [{ parts: [{ data: { n: Number.NaN } }] }, "message.parts[0].data: expected a JSON value, got NaN"],
    [{ parts: [{ data: { set: new Set([1]) } }] }, "message.parts[0].data: expected a JSON value, got a Set"],
    [{ metadata: [] }, "message.metadata: expected an object, got an array"],
  ])("%j", (message, error) => {
    expect(send(message)).toThrow(error);
  });

  test.each([1.5, "1.5", "", " 1", "0x10", true, 2 ** 31])("pageSize %j", (pageSize) => {
    expect(() => readListTasksRequest({ pageSize })).toThrow("pageSize: expected an integer");
  });

  test.each([
    "2025-02-30T00:00:00Z",
    "2025-01-01",
    "2025-01-01T24:00:00Z",
    "2025-01-01T00:00:00",
    "0000-01-01T00:00:00Z",
    0,
  ])("timestamp %j", (timestamp) => {
    expect(() => readTaskStatus({ timestamp })).toThrow("timestamp: expected an RFC 3339 time");
  });
});

describe("every ProtoJSON spelling becomes the canonical one", () => {
  test.each([
    [{ raw: "-_8" }, { raw: "+/8=" }],
    [{ raw: "AAAA\r\nAA==" }, { raw: "AAAAAA==" }],
    [{ data: null }, { data: null }],
    [{ text: "a", raw: null, url: null, data: null }, { text: "a" }],
    [
      { text: "", media_type: "text/html", filename: "", vendor: 1 },
      { text: "", mediaType: "text/html" },
    ],
    [{ data: { when: new Date(0), gone: undefined } }, { data: { when: "1970-01-01T00:00:00.000Z" } }],
    [{ data: nested(100) }, { data: nested(100) }],
  ])("%j", (input, canonical) => {
    expect(readPart(input)).toStrictEqual(canonical);
  });

  test.each([
    ["2025-01-01T01:30:00+01:30", "2025-01-01T00:00:00.000Z"],
    ["2024-02-29T23:00:00.5-02:00", "2024-03-01T01:00:00.500Z"],
    ["2025-01-01T00:00:00.1234Z", "2025-01-01T00:00:00.123400Z"],
    ["2025-01-01T00:00:00.120000000Z", "2025-01-01T00:00:00.120Z"],
  ])("%s", (timestamp, canonical) => {
    expect(readTaskStatus({ timestamp }).timestamp).toBe(canonical);
  });

  test("numbers as strings, and an explicit zero where presence counts", () => {
    expect(readListTasksRequest({ page_size: "1e1", historyLength: 0, status: 2 })).toStrictEqual({
      status: "TASK_STATE_WORKING",
      pageSize: 10,
      historyLength: 0,
    });
  });

  test("a page of tasks always has its four fields", () => {
    expect(readListTasksResponse({})).toStrictEqual({ tasks: [], nextPageToken: "", pageSize: 0, totalSize: 0 });
  });
});
