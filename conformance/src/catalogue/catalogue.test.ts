import { expect, test } from "vitest";
import { CHECKS } from "../checks/index.js";
import { CLIENT_CHECKS } from "../client-mode/checks.js";
import { RULES } from "./index.js";

const checks = [...CHECKS, ...CLIENT_CHECKS];

test("each rule has either a check or a reason that it cannot have one", () => {
  const checked = new Set(checks.map(({ rule }) => rule.id));
  expect(RULES.filter(({ id, unobservable }) => checked.has(id) === Boolean(unobservable)).map(({ id }) => id)).toEqual(
    [],
  );
});

test("no two checks share an id or a title", () => {
  expect(new Set(checks.map(({ id }) => id)).size).toBe(checks.length);
  expect(new Set(checks.map(({ title }) => title)).size).toBe(checks.length);
});
