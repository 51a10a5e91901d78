// Running the steps of one ACTS test on one interface.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { operations, type StreamResponse } from "@a2a-es/types";
import { type Fields, fieldsOf, isFields, listOf, membersOf } from "../json.js";
import { cannotTest, demand, show } from "../outcomes.js";
import type { Card } from "../run/discover.js";
import { isPaused, stateIn } from "../run/events.js";
import type { CallOptions, Tester } from "../run/tester.js";
import { type Operation, sendsMessage } from "../wire/exchange.js";
import { valuesAt } from "./assertions.js";
import { type Answer, demandAssertion, demandExpected } from "./expectations.js";
import { type ActsTest, assertionsOf, DEFAULT_ATTEMPTS, operationOf, type Step, UNTIL } from "./format.js";
import { fill, mapTexts, type Variables } from "./variables.js";

/** The URLs that a test would register as webhooks. */
export function webhookUrlsIn({ steps }: ActsTest): unknown[] {
  return steps.flatMap((step) => {
    const registers = operationOf(step) === "createTaskPushNotificationConfig";
    const urls = [...membersOf(step.params)].filter(
      ({ key, path }) => key === "url" && (registers || /push_?notification/i.test(path)),
    );
    return urls.map(({ value }) => value);
  });
}

/** From the format's abstract parameters to the operation's request. */
function requestOf(operation: Operation, params: Fields): Fields {
  const { pushNotificationConfig, cursor: pageToken, extended: _, ...rest } = params;
  if (!sendsMessage(operation)) return { pageToken, ...rest, ...fieldsOf(pushNotificationConfig) };
  const { taskId, contextId, message, ...others } = rest;
  const { parts } = fieldsOf(message);
  const flatten = ({ file, ...part }: Fields): Fields => {
    const { name: filename, ...content } = fieldsOf(file);
    return { filename, ...content, ...part };
  };
  const whole = {
    messageId: randomUUID(),
    taskId,
    contextId,
    ...fieldsOf(message),
    parts: parts && listOf(parts).map(flatten),
  };
  return { ...others, message: message && whole };
}

/** Section 12.4 of the format has the runner supply a missing id. */
function withMessageId(key: string, value: unknown): unknown {
  return key === "message" && isFields(value) ? { messageId: randomUUID(), ...value } : value;
}

function rawOptions(t: Tester, test: ActsTest, raw: NonNullable<Step["raw"]>): CallOptions {
  const headers = Object.entries(raw.headers ?? {}).map(([name, value]) => [name.toLowerCase(), String(value)]);
  const base = raw.path.startsWith("/.well-known/") ? new URL(t.link.url).origin : t.link.url.replace(/\/+$/, "");
  return {
    // A raw step in a test of authentication means to go without credentials.
    as: test.tags?.some((tag) => /auth|security/.test(tag)) ? "anonymous" : undefined,
    headers: { "a2a-version": undefined, ...Object.fromEntries(headers) },
    tamper(request) {
      const url = raw.path === "/" ? t.link.url : base + raw.path;
      Object.assign(request, {
        method: raw.method,
        url,
        body: raw.body_raw ?? JSON.stringify(raw.body, withMessageId),
      });
    },
  };
}

async function perform(t: Tester, test: ActsTest, step: Step): Promise<Answer> {
  const operation = operationOf(step);
  if (!operation) {
    const { json, exchange } = t.run.agent.cards["1.0"] as Card;
    return { exchange, root: json, events: [] };
  }
  if (step.raw) {
    if (t.link.binding === "grpc") cannotTest("a raw step needs HTTP");
    const stream = t.open(operation, {}, rawOptions(t, test, step.raw));
    await stream.until(() => !step.expect_stream);
    stream.close();
    return { exchange: stream.exchange, root: stream.exchange.documents[0], events: stream.events as StreamResponse[] };
  }
  const stream = t.open(operation, requestOf(operation, step.params ?? {}));
  // A subscription to a task that never ends is read only as far as the test counts.
  const enough = Object.keys(step.expect_stream ?? {}).join() === "min_count" && operation === "subscribeToTask";
  const events = stream.events as StreamResponse[];
  await stream.until(
    (event) =>
      operations[operation].streaming &&
      (isPaused(stateIn(event as StreamResponse)) ||
        (enough && events.length >= Number(step.expect_stream?.min_count))),
  );
  stream.close();
  const { error } = stream.exchange;
  return { exchange: stream.exchange, root: error ? { error: { ...error, data: error.details } } : events[0], events };
}

function isMet(condition: string, root: unknown): boolean {
  const [, path = "", operator, operand = ""] = UNTIL.exec(condition) ?? [];
  const options = operator === "in" ? operand.replace(/^\[|\]$/g, "").split(",") : [operand];
  const found = options.some((option) => option.trim().replace(/^["']|["']$/g, "") === String(valuesAt(root, path)[0]));
  return found === (operator !== "!=");
}

function pause(t: Tester, ms: number): Promise<void> {
  return sleep(ms, undefined, { signal: t.run.settings.signal });
}

async function performUntilMet(t: Tester, test: ActsTest, step: Step): Promise<Answer> {
  const { until, max_attempts = DEFAULT_ATTEMPTS, delay_ms = 1000, backoff } = step.repeat ?? {};
  for (let attempt = 1; ; attempt++) {
    const answer = await perform(t, test, step);
    if (!until || isMet(until, answer.root)) return answer;
    demand(attempt < max_attempts, `${until} within ${max_attempts} attempts`, answer.root);
    await pause(t, delay_ms * (backoff === "linear" ? attempt : backoff === "exponential" ? 2 ** (attempt - 1) : 1));
  }
}

/** Section 5.5 of the format lets a source be named without braces. */
function demandFilled({ source, ...assertion }: Fields, variables: Variables): void {
  const reference = typeof source === "string" && !source.includes("{{") ? `{{${source}}}` : source;
  demandAssertion(fill({ ...assertion, source: reference }, variables));
}

export async function runSteps(t: Tester, written: ActsTest): Promise<void> {
  const variables: Variables = new Map([["baseUrl", t.link.url]]);
  // Whatever webhook the test names, in its requests and its expectations, becomes the suite's own listener.
  const named = webhookUrlsIn(written);
  const own = named.length > 0 ? (await t.run.webhooks.create()).url : "";
  const test = mapTexts(written, (text) => (named.includes(text) ? own : text));

  for (const { assertion, assertions, description: _, ...template } of test.steps) {
    const step = fill(template as Step, variables);
    await pause(t, step.delay_ms ?? 0);
    if (step.operation || step.raw) {
      const answer = await performUntilMet(t, test, step);
      demandExpected(t, step, answer);
      variables.set(`${step.id}.response`, answer.root);
      for (const [name, path] of Object.entries(step.capture ?? {})) {
        const [value] = valuesAt(answer.root, path);
        demand(value !== undefined, `a value at ${path}`, show(answer.root));
        variables.set(`${step.id}.${name}`, value);
      }
    }
    for (const each of assertionsOf({ assertion, assertions })) demandFilled(each, variables);
  }
  for (const each of assertionsOf(test)) demandFilled(each, variables);
}
