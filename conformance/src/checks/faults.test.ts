import { describe, expect, test } from "vitest";
import { FAULTS } from "../../test/broken/index.js";
import { reply } from "../../test/broken/kinds.js";
import { REQUIRES_EXTENSION, rateLimited } from "../../test/broken/protocol-faults.js";
import { checksWith, JSON_RPC_V1, runAgainst, shortfallsOf } from "../../test/run.js";
import { signed } from "../../test/signing.js";
import { CHECKS } from "./index.js";

test("there is a fault for each check, and a check for each fault", () => {
  expect(Object.keys(FAULTS).sort()).toEqual(CHECKS.map(({ id }) => id).sort());
});

describe.concurrent("a server that is broken in one way fails", () => {
  test.for(CHECKS)("$id", async ({ id, scope }, { expect }) => {
    const fault = FAULTS[id];
    const { on = "jsonrpc/1.0", also = [] } = fault;
    const [binding, version] = on.split("/");
    const report = await runAgainst(fault, {
      only: [id, ...also],
      bindings: fault.bindings ?? [binding],
      versions: [version],
    });
    const result = report.results.find(
      (each) => each.check === id && each.interface === (scope === "card" ? "card" : on),
    );
    expect(result?.status, result?.reason).toBe("fail");
  });
});

test("an id that is lost only from a standard error is noticed", async () => {
  const fault = reply("*", ({ json }) => json?.error?.code === -32601 && Object.assign(json, { id: null }));
  const report = await runAgainst(fault, { ...JSON_RPC_V1, only: ["jsonrpc.unknown-method", "jsonrpc.envelope"] });
  expect(checksWith(report, "fail")).toEqual(["jsonrpc.envelope"]);
});

test("every check passes on some correct server behind the same proxy, and none fails there", {
  timeout: 120_000,
}, async () => {
  const signer = signed();
  const hardened = {
    ...REQUIRES_EXTENSION,
    tls: {},
    card: signer.card,
    async call(call, next) {
      const reply = await signer.call(call, next);
      return { ...reply, headers: { ...reply.headers, "strict-transport-security": "max-age=600" } };
    },
  };
  const bare = { profile: { streaming: false, extendedCard: undefined }, serve: { push: false, tenants: undefined } };
  const reports = [
    await runAgainst({}, {}),
    await runAgainst(hardened, {
      only: ["tls", "signature", "card", "extension"],
      bindings: ["jsonrpc"],
      production: true,
    }),
    await runAgainst(bare, { tiers: ["passive", "prompted"], skip: ["tenant"] }),
  ];
  const limited = await runAgainst(rateLimited({ "retry-after": "1" }), {
    ...JSON_RPC_V1,
    only: ["not-found", "errors.retry-after"],
  });
  const results = [...reports, limited].flatMap((report) => report.results);
  expect(reports.flatMap(shortfallsOf)).toEqual([]);
  const passed = new Set(results.filter(({ status }) => status === "pass").map(({ check }) => check));
  expect(CHECKS.map(({ id }) => id).filter((id) => !passed.has(id))).toEqual([]);
});
