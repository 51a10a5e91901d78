import { expect, test } from "vitest";
import { start } from "../../node/test/harness.js";
import { ENGINES, newDatabase } from "./databases.js";

test.for(ENGINES)(
  "%s: a stream ends when its task is deleted before its instance hears of the end",
  async (engine, context) => {
    const database = await newDatabase(engine, context);
    const [store, other] = [await database.open({ listenUrl: false }), await database.open({ listenUrl: false })];
    const remote = await (await start(undefined, { store })).client({ retries: 0 });
    const { id } = (await remote.send("ask")).task;
    const events = remote.subscribeToTask({ id })[Symbol.asyncIterator]();
    await events.next();
    // With no event, a poll that comes in between has nothing to pass on.
    await other.append(id, { events: [], expect: {}, set: { state: "TASK_STATE_CANCELED" } });
    expect(await other.delete(id)).toBe(true);
    await expect(events.next()).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
  },
);
