// What must hold of `hostSubject` under any host. `urlOf` gives its public URL once the host is up.
import { connect, textOf } from "@a2a-es/client";
import { runConformance, terminalReport } from "@a2a-es/conformance";
import { expect, test, vi } from "vitest";
import { TOKENS } from "./host-subject.js";

export const headers = { authorization: `Bearer ${TOKENS.first}` };
const PATIENCE = { timeout: 20_000 };

export async function expectConformance(url, options = {}) {
  const otherHeaders = { authorization: `Bearer ${TOKENS.second}` };
  const report = await runConformance(url, {
    headers,
    otherHeaders,
    otherTenant: "second",
    concurrency: 48,
    strict: true,
    ...options,
  });
  expect(report.verdict, terminalReport(report)).toBe("pass");
  expect(report.interfaces).toHaveLength(4);
  expect(report.counts.pass).toBeGreaterThan(200);
}

export function testStreamsAndDisconnects(urlOf, { reportsEarlyHangUp = true } = {}) {
  const clientOf = (options) => connect(urlOf(), { headers, cache: false, retries: 0, ...options });
  const counts = async (taskId = "none") =>
    (await (await clientOf({ tenant: "probe" })).send(taskId)).message.parts[0].data;

  test.each(["JSONRPC", "HTTP+JSON"])(
    "%s: events come as they happen, and a hang-up frees the stream",
    async (transport) => {
      const client = await clientOf({ transport });
      const { id } = (await client.send("ask")).task;
      const hangUp = new AbortController();
      const events = client.subscribeToTask({ id }, { signal: hangUp.signal })[Symbol.asyncIterator]();
      // The stream stays open, so a host that buffered it would never give this.
      expect((await events.next()).value.task.id).toBe(id);
      expect((await counts(id)).watching).toBe(1);
      hangUp.abort();
      await vi.waitFor(async () => expect((await counts(id)).watching).toBe(0), PATIENCE);
    },
  );

  test("a task outlives the caller that started it", async () => {
    const client = await clientOf();
    let id = "";
    for await (const { task } of client.stream("chunks 5 100")) {
      id = task.id;
      break;
    }
    await vi.waitFor(async () => {
      const task = await client.getTask({ id });
      expect([task.status.state, textOf(task)]).toEqual(["TASK_STATE_COMPLETED", "0 1 2 3 4 "]);
    }, PATIENCE);
  });

  if (!reportsEarlyHangUp) return;
  test("a hang-up aborts work that has no task", async () => {
    const hangUp = new AbortController();
    const call = (await clientOf({ tenant: "probe" })).send("wait", { signal: hangUp.signal });
    await vi.waitFor(async () => expect((await counts()).waiting).toBe(1), PATIENCE);
    hangUp.abort();
    await expect(call).rejects.toThrow("aborted");
    await vi.waitFor(async () => expect((await counts()).waiting).toBe(0), PATIENCE);
  });
}
