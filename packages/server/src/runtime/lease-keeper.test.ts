import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { LeaseKeeper } from "./lease-keeper.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function keep() {
  const leases = {
    durationMs: 10_000,
    renew: vi.fn(async () => {}),
    orphans: vi.fn(async () => []),
    heldBy: async () => [],
  };
  const setup = {
    leases,
    instance: "self",
    logger: { info: vi.fn(), error: vi.fn() },
    recover: vi.fn(async () => {}),
    onCutOff: vi.fn(),
  };
  return { ...setup, keeper: new LeaseKeeper(setup) };
}

test("after an outage, others get time to renew before their tasks are taken", async () => {
  const { leases, recover, logger, onCutOff } = keep();
  await vi.advanceTimersByTimeAsync(1000);
  leases.renew.mockRejectedValue(new Error("away"));
  await vi.advanceTimersByTimeAsync(8000);
  expect(onCutOff).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(22_000);
  expect(onCutOff).toHaveBeenCalled();
  expect(logger.error).toHaveBeenCalledOnce();

  leases.renew.mockResolvedValue();
  leases.orphans.mockResolvedValue([{ writer: "other/1" }]);
  await vi.advanceTimersByTimeAsync(6000);
  expect(recover).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(2000);
  expect(recover).toHaveBeenCalledExactlyOnceWith({ writer: "other/1" });
});

test("a task waits for the first lease, and an instance never takes its own live turns", async () => {
  const { keeper, leases, recover } = keep();
  expect(keeper.ensure()).toBeInstanceOf(Promise);
  keeper.writers.add("self/1");
  leases.orphans.mockResolvedValue([{ writer: "self/1" }, { writer: "self/2" }]);
  await vi.advanceTimersByTimeAsync(2000);
  expect(keeper.ensure()).toBeUndefined();
  expect(new Set(recover.mock.calls.map(([{ writer }]) => writer))).toEqual(new Set(["self/2"]));
});
