// Routing to tenants, and keeping callers and tenants apart.
import { connect, textOf } from "@a2a-es/client";
import { referenceAgent } from "@a2a-es/conformance/reference-agent";
import { callService } from "@a2a-es/core/binding";
import { agent, apiKey, bearer } from "@a2a-es/server";
import { operations } from "@a2a-es/types";
import { describe, expect, test, vi } from "vitest";
import { collect, MATRIX, mock, post, rpc, start, userMessage } from "./harness.js";

const named = (name) => agent({ name, description: "" }, () => name);
const tenants = { acme: named("Acme"), "globex corp": named("Globex") };
const as = (token) => ({ headers: { authorization: `Bearer ${token}` } });

describe.each(MATRIX)("$transport $version", (pin) => {
  // A 0.3 gRPC request has no way to name a tenant.
  const withPath = pin.version === "1.0" || pin.transport !== "GRPC" ? test : () => {};

  withPath("a tenant's own card leads to its agent", async () => {
    const { url } = await start(named("Root"), { tenants });
    const remote = await connect(`${url}/globex corp`, { ...pin, cache: false });
    expect([remote.card.name, textOf(await remote.send("hi"))]).toEqual(["Globex", "Globex"]);
  });

  test("a credential leads to its tenant's agent and card", async () => {
    const server = await start(named("Root"), {
      tenants,
      auth: [bearer({ ada: { secret: "a", tenant: "acme" }, eve: { secret: "e", tenant: "gone" } })],
    });
    const remote = await server.client({ ...pin, ...as("a") });
    expect([textOf(await remote.send("hi")), (await remote.getExtendedAgentCard({})).name]).toEqual(["Acme", "Acme"]);
    await expect((await server.client({ ...pin, ...as("e") })).send("hi")).rejects.toThrow('no tenant "gone"');
  });

  withPath("a credential for one tenant is useless in another", async () => {
    const { url } = await start(named("Root"), { tenants, auth: [bearer({ ada: { secret: "a", tenant: "acme" } })] });
    await expect(
      (await connect(`${url}/globex corp`, { ...pin, ...as("a"), cache: false })).send("hi"),
    ).rejects.toMatchObject({ code: "PERMISSION_DENIED" });
  });

  describe.each([
    ["another caller", as("bob"), "TASK_NOT_FOUND"],
    ["the same name in another tenant", { headers: { "x-api-key": "other" } }, "TASK_NOT_FOUND"],
    ["an anonymous caller", {}, "UNAUTHENTICATED"],
  ])("%s", (_, identity, code) => {
    // Every operation of the table is tried, so one that a later schema adds is covered too.
    test.each(Object.entries(operations))(
      "learns and changes nothing by %s",
      async (method, { streaming, readRequest }) => {
        const hook = await mock((_, response) => response.end());
        const auth = [
          bearer({ ada: { secret: "ada", tenant: "acme" }, bob: { secret: "bob", tenant: "acme" } }),
          apiKey({ ada: { secret: "other", tenant: "globex" } }),
        ];
        const server = await start(undefined, {
          auth,
          tenants: { acme: referenceAgent, globex: referenceAgent },
          push: { allow: ["127.0.0.1"] },
        });
        const owner = await server.client(as("ada"));
        const { task } = await owner.send("ask");
        const config = await owner.createTaskPushNotificationConfig({ id: task.id, taskId: task.id, url: hook.url });
        const fields = {
          id: task.id,
          taskId: task.id,
          contextId: task.contextId,
          url: `${hook.url}/other`,
          message: userMessage("hi", { taskId: task.id }),
        };
        const request = readRequest(fields);

        const intruder = await server.client({ ...pin, ...identity });
        const attempt = async () =>
          streaming ? collect(callService(intruder, method, request)) : callService(intruder, method, request);
        const outcome = await attempt().then(JSON.stringify, (error) => error.code);
        if (request.id || request.taskId || request.message) expect(outcome).toBe(code);
        else expect(outcome).not.toContain(task.id);
        expect(await owner.getTask({ id: task.id })).toEqual(task);
        expect((await owner.listTaskPushNotificationConfigs({ taskId: task.id })).configs).toEqual([config]);
      },
    );
  });
});

test("the path and the request may not disagree, and an unknown tenant is refused", async () => {
  const { url } = await start(named("Root"), { tenants });
  const send = (path, tenant?) => rpc(url + path, "SendMessage", { tenant, message: userMessage("hi") });
  expect(textOf((await send("/acme")).result)).toBe("Acme");
  expect(textOf((await send("/acme/", "acme")).result)).toBe("Acme");
  expect((await send("/acme", "globex corp")).error.message).toContain("the path says");
  expect((await send("/nobody")).error.message).toContain('no tenant "nobody"');
  expect((await post(`${url}/acme/globex%20corp/message:send`, { message: userMessage("hi") })).status).toBe(400);
  expect((await fetch(`${url}/nobody/.well-known/agent-card.json`)).status).toBe(404);
});

test("tenants come and go while the server runs, and it needs no agent of its own", async () => {
  const server = await start(null, { tenants: {} });
  const answer = async (tenant) =>
    (await rpc(server.url, "SendMessage", { tenant, message: userMessage("hi") })).result;
  server.tenants.set("acme", tenants.acme);
  expect(textOf(await answer("acme"))).toBe("Acme");
  server.tenants.delete("acme");
  expect([await answer("acme"), await answer(undefined)]).toEqual([undefined, undefined]);
  expect(() => server.tenants.set("tasks", tenants.acme)).toThrow("cannot be named");
});

test("a resolver is asked once for a tenant that exists, and again after a miss or a failure", async () => {
  const resolver = vi
    .fn()
    .mockRejectedValueOnce(new Error("database password"))
    .mockResolvedValueOnce(undefined)
    .mockResolvedValue(tenants.acme);
  const { url } = await start(null, { tenants: resolver });
  const send = () => rpc(`${url}/late`, "SendMessage", { message: userMessage("hi") });
  expect([(await send()).error.message, (await send()).error.code]).toEqual(["Internal error", -32602]);
  expect((await Promise.all([send(), send(), send()])).map(({ result }) => textOf(result))).toEqual([
    "Acme",
    "Acme",
    "Acme",
  ]);
  expect(resolver).toHaveBeenCalledTimes(3);
});
