import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { TaskFolder } from "@a2a-es/core";
import { expect, onTestFinished, test } from "vitest";
import { collect, start } from "../../../node/test/harness.js";
import { readNotification, webhookReceiver } from "./index.js";

const EVENT = { statusUpdate: { taskId: "t", contextId: "c", status: { state: "TASK_STATE_WORKING" } } };
const TOKEN = { "x-a2a-notification-token": "secret" };

const post = (headers, body: unknown = EVENT) =>
  new Request("http://hook.test", {
    method: "POST",
    headers,
    body: typeof body === "string" ? body : JSON.stringify(body),
  });

async function listening(receiver) {
  const server = http.createServer(receiver.listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, port: server.address().port, url: `http://127.0.0.1:${server.address().port}` };
}

test.each(["1.0", "0.3"])(
  "a %s agent's notifications fold into its task, even with room for only one",
  async (version) => {
    const receiver = webhookReceiver({ maxUnread: 1 });
    const { url } = await listening(receiver);
    const remote = await (await start(undefined, { push: { allow: ["127.0.0.1"], retryMs: 10 } })).client({ version });
    const { task } = await remote.send("chunks 5", { taskPushNotificationConfig: receiver.config(url) });
    const folder = new TaskFolder();
    for await (const event of receiver) {
      folder.add(event);
      if (folder.status.state === "TASK_STATE_COMPLETED") break;
    }
    expect(folder.snapshot()).toEqual(task);
  },
);

test.each([
  ["no token", post({ authorization: "Bearer key" }), 401],
  ["a wrong token", post({ "x-a2a-notification-token": "secreT", authorization: "Bearer key" }), 401],
  ["no credentials", post(TOKEN), 401],
  ["another scheme", post({ ...TOKEN, authorization: "Basic key" }), 401],
  ["broken JSON", post({ ...TOKEN, authorization: "Bearer key" }, "{"), 400],
  ["no event", post({ ...TOKEN, authorization: "Bearer key" }, {}), 400],
  ["a large body", post({ ...TOKEN, authorization: "Bearer key" }, " ".repeat(2000)), 413],
  [
    "another task",
    post({ ...TOKEN, authorization: "Bearer key" }, { statusUpdate: { ...EVENT.statusUpdate, taskId: "u" } }),
    404,
  ],
  ["GET", new Request("http://hook.test"), 405],
  ["all in order", post({ ...TOKEN, authorization: "bearer key" }), 204],
])("%s", async (_, request, status) => {
  const authentication = { scheme: "Bearer", credentials: "key" };
  const receiver = webhookReceiver({
    token: "secret",
    authentication,
    maxMessageBytes: 1000,
    expects: (id) => id === "t",
  });
  expect((await receiver.fetch(request)).status).toBe(status);
  receiver.close();
  expect(await collect(receiver)).toEqual(status === 204 ? [EVENT] : []);
});

test("a repeat is acknowledged but not yielded, and what there is no room for is left with the agent", async () => {
  const receiver = webhookReceiver({ token: "secret", maxUnread: 2 });
  const statuses = [];
  for (const id of ["1", "1", "3", "1", "4"])
    statuses.push((await receiver.fetch(post({ ...TOKEN, "x-a2a-event-id": id }))).status);
  expect(statuses).toEqual([204, 204, 204, 204, 503]);
  receiver.close();
  expect(await collect(receiver)).toHaveLength(2);
});

test("a request that breaks off does no harm", async () => {
  const receiver = webhookReceiver({ token: "secret" });
  const { server, port, url } = await listening(receiver);
  const socket = net.connect(port, "127.0.0.1");
  socket.write("POST / HTTP/1.1\r\nhost: x\r\nx-a2a-notification-token: secret\r\ncontent-length: 99\r\n\r\n{");
  await once(server, "request");
  socket.destroy();
  expect((await fetch(url, { method: "POST", headers: TOKEN, body: JSON.stringify(EVENT) })).status).toBe(204);
});

test("there is no reading without a secret", async () => {
  await expect(readNotification(post({}), { token: "" })).rejects.toThrow("needs a token or credentials");
});
