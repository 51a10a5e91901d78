import { expect, test } from "vitest";
import { V03_PROTO } from "./v03-proto.js";

const url = "https://hooks.example/";
const configs = [{ name: "tasks/t/pushNotificationConfigs/w", pushNotificationConfig: { url } }];

test.for([[{ configs }], [configs]])("webhooks may be listed as the schema or as the prose has it: %#", ([payload]) => {
  const operation = "listTaskPushNotificationConfigs";
  expect(V03_PROTO.problemIn(operation, payload)).toBeUndefined();
  expect(V03_PROTO.read(operation, payload)).toEqual({ configs: [{ taskId: "t", id: "w", url }] });
});
