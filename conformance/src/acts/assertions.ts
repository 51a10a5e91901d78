// ACTS's language of assertions (its section 5) and its paths.
import { isDeepStrictEqual } from "node:util";
import { fieldsOf, isFields } from "../json.js";
import { show } from "../outcomes.js";

interface Mismatch {
  expected: string;
  actual: unknown;
}

function typeOf(value: unknown): string {
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

const holds = (value: unknown, assertion: unknown): boolean => !mismatchIn(value, assertion);

interface Operator {
  /** The type of its operand. A key with any other operand is the name of a field. */
  operand?: string;
  test(value: unknown, operand: never): boolean;
}

const onText = (test: (value: string, operand: string) => boolean): Operator => ({
  operand: "string",
  test: (value, operand) => typeof value === "string" && test(value, operand),
});
const onNumber = (test: (value: number, operand: number) => boolean): Operator => ({
  operand: "number",
  test: (value, operand) => typeof value === "number" && test(value, operand),
});
const onLength = (test: (length: number, operand: number) => boolean): Operator => ({
  operand: "number",
  test: (value, operand) => Array.isArray(value) && test(value.length, operand),
});
const anyOf: Operator = {
  operand: "array",
  test: (value, options: unknown[]) => options.some((each) => holds(value, each)),
};

const OPERATORS = new Map<string, Operator>(
  Object.entries({
    type: { operand: "string", test: (value, name) => typeOf(value) === name },
    exists: { operand: "boolean", test: (value, wanted) => (value !== undefined) === wanted },
    absent: { operand: "boolean", test: (value, wanted) => (value === undefined) === wanted },
    contains: onText((value, part) => value.includes(part)),
    matches: onText((value, pattern) => new RegExp(pattern).test(value)),
    starts_with: onText((value, start) => value.startsWith(start)),
    ends_with: onText((value, end) => value.endsWith(end)),
    gte: onNumber((value, bound) => value >= bound),
    lte: onNumber((value, bound) => value <= bound),
    gt: onNumber((value, bound) => value > bound),
    lt: onNumber((value, bound) => value < bound),
    count: onLength((length, wanted) => length === wanted),
    count_gte: onLength((length, bound) => length >= bound),
    count_lte: onLength((length, bound) => length <= bound),
    one_of: anyOf,
    any_of: anyOf,
    all_of: { operand: "array", test: (value, all: unknown[]) => all.every((each) => holds(value, each)) },
    // A list describes the first items in turn, and anything else describes every item.
    items: {
      test: (value, items) =>
        Array.isArray(items) ? holds(value, items) : Array.isArray(value) && value.every((item) => holds(item, items)),
    },
    not: { test: (value, assertion) => !holds(value, assertion) },
  } satisfies Record<string, Operator>),
);

/** The first place where a value departs from an assertion. */
export function mismatchIn(value: unknown, assertion: unknown, path = "the response"): Mismatch | undefined {
  const mismatch = (wanted: unknown): Mismatch => ({
    expected: `${path} to match ${show(wanted)}`,
    actual: show(value),
  });
  if (Array.isArray(assertion)) {
    if (!Array.isArray(value)) return mismatch(assertion);
    return assertion.map((each, index) => mismatchIn(value[index], each, `${path}[${index}]`)).find(Boolean);
  }
  if (!isFields(assertion)) return isDeepStrictEqual(value, assertion) ? undefined : mismatch(assertion);
  return Object.entries(assertion)
    .map(([key, operand]) => {
      const operator = OPERATORS.get(key);
      if (!operator || (operator.operand ?? typeOf(operand)) !== typeOf(operand)) {
        return mismatchIn(fieldsOf(value)[key], operand, path === "the response" ? key : `${path}.${key}`);
      }
      return operator.test(value, operand as never) ? undefined : mismatch({ [key]: operand });
    })
    .find(Boolean);
}

/** The values at a path such as `task.artifacts[*].parts[0]`. */
export function valuesAt(root: unknown, path: string): unknown[] {
  const steps = path.split(/[.[\]]+/).filter((step) => step !== "");
  const follow = (value: unknown, step: string): unknown[] => {
    if (step === "*") return Array.isArray(value) ? value : [];
    const member = typeof value === "object" && value !== null ? Reflect.get(value, step) : undefined;
    return member === undefined ? [] : [member];
  };
  return steps.reduce((values: unknown[], step) => values.flatMap((value) => follow(value, step)), [root]);
}
