// Quotas, and the timeouts for slow or silent connections.
import { once } from "node:events";
import http2 from "node:http2";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { textOf } from "@a2a-es/client";
import { referenceAgent } from "@a2a-es/conformance/reference-agent";
import { bearer } from "@a2a-es/server";
import { describe, expect, onTestFinished, test } from "vitest";
import { MATRIX, post, start, userMessage } from "./harness.js";

const EXHAUSTED = { code: "RESOURCE_EXHAUSTED", retryAfterMs: expect.any(Number) };

describe.each(MATRIX)("$transport $version", (pin) => {
  async function callers(quotas) {
    const auth = [bearer({ ada: "ada", bob: "bob", eve: { secret: "eve", tenant: "other" } })];
    const server = await start(undefined, { auth, quotas, tenants: { other: referenceAgent } });
    return Promise.all(
      ["ada", "bob", "eve"].map((name) =>
        server.client({ ...pin, retries: 0, headers: { authorization: `Bearer ${name}` } }),
      ),
    );
  }

  const USES = {
    rate: [{ rate: 0.01, burst: 2 }, (remote) => remote.send("hi")],
    "running tasks": [{ runningTasks: 2 }, (remote) => remote.send("sleep 60000", { returnImmediately: true })],
    "open streams": [{ openStreams: 2 }, (remote) => remote.stream("sleep 60000")[Symbol.asyncIterator]().next()],
  };

  test.each(Object.entries(USES))(
    "%s: one caller's or tenant's excess does not touch the others",
    async (_, [quota, use]) => {
      const [ada, bob] = await callers({ principal: quota });
      for (const remote of [ada, ada, bob]) await use(remote);
      await expect(use(ada)).rejects.toMatchObject(EXHAUSTED);

      const [first, second, outsider] = await callers({ tenant: quota });
      for (const remote of [first, second, outsider]) await use(remote);
      await expect(use(second)).rejects.toMatchObject(EXHAUSTED);
    },
  );

  test("a stream's place is free again once it has ended, failed or been left", async () => {
    const [ada] = await callers({ principal: { openStreams: 1 } });
    await ada.stream("hi").result();
    await expect(ada.stream("hi", { taskId: "none" }).result()).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
    for await (const _ of ada.stream("sleep 60000")) break;
    await expect.poll(() => ada.stream("hi").result().then(textOf), { timeout: 10_000 }).toBe("hi");
  });
});

test("excess is a 429 with Retry-After, which the client waits out", async () => {
  const server = await start(undefined, { quotas: { tenant: { rate: 1 } } });
  const remote = await server.client();
  await remote.send("hi");
  const responses = await Promise.all(
    [1, 2].map(() => post(server.url, { jsonrpc: "2.0", id: 1, method: "ListTasks" })),
  );
  expect(responses.map(({ status, headers }) => [status, headers.get("retry-after")])).toContainEqual([429, "1"]);
  expect(textOf(await remote.send("again"))).toBe("again");
});

describe("timeouts", () => {
  const timeouts = { silenceMs: 300, requestMs: 400 };
  const PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

  test.each([
    ["says nothing", ""],
    ["stops inside the HTTP/2 preface", "PRI * H"],
    ["stops after the HTTP/2 preface", PREFACE],
    ["stops inside its headers", "POST / HTTP/1.1\r\nHost: x\r\n"],
    [
      "stops inside its body",
      "POST / HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\nContent-Length: 9\r\n\r\n{",
    ],
  ])("a connection that %s is closed", async (_, text) => {
    const server = await start(undefined, { timeouts });
    const socket = net.connect(server.port, "127.0.0.1").resume();
    socket.write(text);
    await once(socket, "close");
    expect(server.logs).toEqual([]);
  });

  test.each(["application/grpc", "application/json"])(
    "an HTTP/2 request of %s whose body never ends is reset",
    async (type) => {
      const session = http2.connect((await start(undefined, { timeouts })).url);
      onTestFinished(() => session.destroy());
      const stream = session.request({
        ":method": "POST",
        ":path": type.endsWith("grpc") ? "/lf.a2a.v1.A2AService/GetTask" : "/",
        "content-type": type,
      });
      stream.resume().write("\0");
      await once(stream, "close");
      expect(stream.rstCode).toBe(http2.constants.NGHTTP2_CANCEL);
    },
  );

  test("a caller that stops reading is dropped", async () => {
    const server = await start(() => "x".repeat(30_000_000), { timeouts });
    const response = await post(`${server.url}/message:send`, { message: userMessage("hi") });
    await sleep(2000);
    await expect(response.text()).rejects.toThrow("terminated");
  });

  test.each(["JSONRPC", "GRPC"])("a slow answer over %s outlasts them", async (transport) => {
    const remote = await (await start(undefined, { timeouts: { silenceMs: 1000, requestMs: 400 } })).client({
      transport,
    });
    expect(textOf(await remote.send("sleep 1600"))).toBe("sleep 1600");
  });
});
