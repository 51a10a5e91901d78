// `serve(client)`: all its callers are one to the agent behind it.
import { connect } from "@a2a-es/client";
import { bearer } from "@a2a-es/server";
import { expect, test } from "vitest";
import { mock, start, userMessage } from "./harness.js";

const auth = [bearer({ proxy: "p", ada: "a", bob: "b" })];
const as = (token) => ({ headers: { authorization: `Bearer ${token}` } });
const clientOfSecured = async () => (await start(undefined, { auth })).client(as("p"));

test("a client cannot be served to authenticated callers, at the root or as any tenant", async () => {
  const client = await clientOfSecured();
  await expect(start(client, { auth })).rejects.toThrow("serveGateway");
  await expect(start(undefined, { auth, tenants: { acme: client } })).rejects.toThrow("serveGateway");
  const server = await start(undefined, { auth, tenants: () => client });
  expect(() => server.tenants.set("acme", client)).toThrow("serveGateway");
  await expect((await server.client(as("a"))).listTasks({ tenant: "acme" })).rejects.toMatchObject({
    code: "INTERNAL",
  });
  expect(String(server.logs[0].error)).toContain("serveGateway");
});

test("a service that passes each caller's identity on can be", async () => {
  const upstream = await start(undefined, { auth });
  const client = await upstream.client();
  const asCaller = ({ request }) => ({ headers: { authorization: request.header("authorization") } });
  const service = {
    card: client.card,
    keepsCallersApart: true,
    sendMessage: (request, context) => client.sendMessage(request, asCaller(context)),
    listTasks: (request, context) => client.listTasks(request, asCaller(context)),
  };
  const proxy = await start(service, { auth });
  const [ada, bob] = [await proxy.client(as("a")), await proxy.client(as("b"))];
  await ada.send("hi");
  expect([(await ada.listTasks({})).totalSize, (await bob.listTasks({})).totalSize]).toEqual([1, 0]);
});

test("an anonymous caller lists only a context that it names", async () => {
  const remote = await (await start(await clientOfSecured())).client();
  const [{ task }] = [await remote.send("mine"), await remote.send("another's")];
  expect(await remote.listTasks({})).toEqual({ tasks: [], nextPageToken: "", pageSize: 50, totalSize: 0 });
  expect(await remote.listTasks({ contextId: task.contextId })).toMatchObject({ tasks: [{ id: task.id }] });
  await expect(remote.listTasks({ pageSize: 0 })).rejects.toMatchObject({ code: "INVALID_PARAMS" });
});

test("even when the agent ignores the filter", async () => {
  const tasks = ["mine", "other"].map((id) => ({ id, contextId: id, status: { state: "TASK_STATE_COMPLETED" } }));
  const careless = await mock((_, response) => {
    const page = { tasks, nextPageToken: "", pageSize: 50, totalSize: 2 };
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(page));
  });
  const supportedInterfaces = [{ url: careless.url, protocolBinding: "HTTP+JSON", protocolVersion: "1.0" }];
  const client = await connect({ ...(await start()).card, supportedInterfaces });
  const remote = await (await start(client)).client();
  expect(await remote.listTasks({})).toMatchObject({ tasks: [], totalSize: 0 });
  expect(await remote.listTasks({ contextId: "mine" })).toMatchObject({ tasks: [tasks[0]], totalSize: 1 });
});

test("a send with an idempotency key is as safe to repeat as without the proxy", async () => {
  const remote = await (await start(await clientOfSecured())).client();
  const request = { message: userMessage("hi") };
  const send = () => remote.sendMessage(request, { headers: { "idempotency-key": "k" } });
  expect((await send()).task.id).toBe((await send()).task.id);
});

test("also when the agent's card names another origin, which is given no credentials", async () => {
  const { card } = await start();
  const elsewhere = await mock((_, response) => response.end(JSON.stringify(card)));
  const client = await connect(elsewhere.url, { cache: false });
  const remote = await (await start(client)).client();
  const request = { message: userMessage("hi") };
  const send = () => remote.sendMessage(request, { headers: { "idempotency-key": "k" } });
  expect((await send()).task.id).toBe((await send()).task.id);
  const headers = { "Idempotency-Key": "k" };
  expect(await client.sendMessage(request, { headers })).toEqual(await send());
  await expect(client.send("hi", { headers: { ...headers, "x-api-key": "secret" } })).rejects.toThrow("trustedOrigins");
});
