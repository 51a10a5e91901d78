// A server's memory under many idle readers and under one stalled one, and the command across a kill -9.
import { fork, spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import { fileURLToPath } from "node:url";
import { connect, textOf } from "@a2a-es/client";
import { describe, expect, onTestFinished, test } from "vitest";
import { userMessage } from "../../packages/node/test/harness.js";
import { ENGINES, newDatabase, scratchFolder } from "../../packages/store-sql/test/databases.js";
import { load } from "../bench/measure.js";

const FROM_SOURCE = [`--import=${import.meta.resolve("tsx")}`, "--conditions=a2a-es-source"];
const HEADERS = { "a2a-version": "1.0", "content-type": "application/json" };
const PATIENT = { timeout: 120_000, interval: 250 };

async function startServer(database) {
  const child = fork(new URL("scale-server.ts", import.meta.url), [database], {
    execArgv: [...FROM_SOURCE, "--expose-gc"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const [url] = await once(child, "message");
  /** MiB of heap and buffers, after a collection. */
  const memory = async () => child.send("memory") && (await once(child, "message"))[0];
  return { url, memory, remote: await connect(url, { cache: false }) };
}

async function openStream(url, body = {}) {
  const request = http.request(url, { method: "POST", headers: HEADERS, agent: false }).end(JSON.stringify(body));
  const [response] = await once(request, "response");
  expect(response.statusCode).toBe(200);
  return response.on("error", () => {});
}

test.for(["memory", ...ENGINES])(
  "%s: 10,000 idle subscribers take little, wake, and leave nothing",
  async (engine, context) => {
    const database = engine === "memory" ? undefined : await newDatabase(engine, context);
    const { url, memory, remote } = await startServer(database?.location ?? "memory");
    const ids = [];
    await load(
      async () => ids.push((await remote.send("ask")).task.id),
      64,
      (started) => started < 10_000,
    );
    const before = await memory();
    const streams = new Map();
    const subscribe = async (id) => streams.set(id, await openStream(`${url}/tasks/${id}:subscribe`));
    await load(
      () => subscribe(ids.pop()),
      64,
      () => ids.length > 0,
    );
    const held = (await memory()) - before;

    const other = database ? (await startServer(database.location)).remote : remote;
    const woken = [...streams].slice(0, 100).map(async ([id, stream]) => {
      await other.cancelTask({ id });
      expect((await stream.toArray()).join("")).toContain("TASK_STATE_CANCELED");
    });
    await Promise.all(woken);
    for (const stream of streams.values()) stream.destroy();
    await expect.poll(async () => (await memory()) - before, PATIENT).toBeLessThan(8);
    await context.annotate(`${held.toFixed(0)} MiB for 10,000`);
    expect(held).toBeLessThan(250);
  },
);

describe.for([10_000, 4_000_000])("200 MB in chunks of %d bytes", (chunkBytes) => {
  test.for(ENGINES)("%s: a stalled reader holds up nothing and loses nothing", async (engine, context) => {
    const { url, memory, remote } = await startServer((await newDatabase(engine, context)).location);
    await remote.send("warm up");
    const before = await memory();
    let peak = 0;
    const sample = async () => {
      peak = Math.max(peak, (await memory()) - before);
    };
    const stream = await openStream(`${url}/message:stream`, {
      message: userMessage(`flood ${chunkBytes}`, { contextId: "c" }),
    });
    const state = () => sample().then(async () => (await remote.listTasks({ contextId: "c" })).tasks[0].status.state);
    await expect.poll(state, { ...PATIENT, interval: 50 }).toBe("TASK_STATE_COMPLETED");

    let [bytes, tail] = [0, ""];
    for await (const piece of stream) {
      if (Math.floor(bytes / 20e6) < Math.floor((bytes + piece.length) / 20e6)) await sample();
      bytes += piece.length;
      tail = (tail + piece.subarray(-500)).slice(-500);
    }
    expect([bytes > 200e6, tail]).toEqual([true, expect.stringContaining("TASK_STATE_COMPLETED")]);
    await context.annotate(`${peak.toFixed(0)} MiB at most`);
    // A few chunks are on their way in and out, each in several encodings.
    expect(peak).toBeLessThan(24 + (20 * chunkBytes) / 2 ** 20);
  });
});

test("with the command's defaults, tasks outlast a kill -9, and a running one fails within 20 s", async () => {
  const cwd = scratchFolder();
  async function command() {
    const main = fileURLToPath(new URL("../../packages/cli/src/main.ts", import.meta.url));
    const child = spawn(process.execPath, [...FROM_SOURCE, main, "serve", "--port", "0"], { cwd });
    onTestFinished(() => void child.kill("SIGKILL"));
    const [line] = await once(child.stdout, "data");
    return { child, remote: await connect(/http\S+/.exec(line)[0], { cache: false, retries: 0 }) };
  }
  const first = await command();
  const [done, paused] = [(await first.remote.send("hi")).task, (await first.remote.send("ask")).task];
  const { id } = (await first.remote.send("sleep 600000", { returnImmediately: true })).task;
  first.child.kill("SIGKILL");
  const killedAt = Date.now();

  const { child, remote } = await command();
  expect(await remote.getTask({ id: done.id })).toEqual(done);
  expect(textOf(await remote.send("answer", { taskId: paused.id }))).toBe("answer");
  await expect.poll(async () => (await remote.getTask({ id })).status.state, PATIENT).toBe("TASK_STATE_FAILED");
  expect(Date.parse((await remote.getTask({ id })).status.timestamp) - killedAt).toBeLessThan(20_000);

  const draining = remote.stream("chunks 3 300");
  await draining[Symbol.asyncIterator]().next();
  const exited = once(child, "exit");
  child.kill("SIGTERM");
  expect([textOf(await draining.result()), await exited]).toEqual(["0 1 2 ", [0, null]]);
});
