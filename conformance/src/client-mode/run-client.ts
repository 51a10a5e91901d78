import { once, setMaxListeners } from "node:events";
import pLimit from "p-limit";
import { RULES } from "../catalogue/index.js";
import { type ConformanceOptions, type Settings, settingsOf } from "../options.js";
import { cut, messageOf, notApplicable, Runaway } from "../outcomes.js";
import type { Report } from "../results.js";
import { deadline } from "../run/deadline.js";
import { resultOf } from "../run/evidence.js";
import { attempt } from "../run/execute.js";
import { select } from "../run/plan.js";
import { reportOf } from "../run/verdict.js";
import type { Binding, Exchange } from "../wire/exchange.js";
import { basic, CLIENT_CHECKS, type Visit } from "./checks.js";
import { type ClientUnderTest, commandClient } from "./command.js";
import { newAnswer, type Scenario } from "./scenario.js";
import { serveScenario } from "./scenario-server.js";

/** No scenario asks for credentials, but a client may be set up to send its own, so only the protocol's headers stay. */
function withoutCredentials(exchange: Exchange): Exchange {
  const kept = Object.entries(exchange.request.headers).filter(([name]) =>
    /^(a2a-.*|accept|content-type|last-event-id)$/.test(name),
  );
  return { ...exchange, request: { ...exchange.request, headers: Object.fromEntries(kept) } };
}

async function visit(
  client: ClientUnderTest,
  scenario: Scenario,
  binding: Binding,
  settings: Settings,
): Promise<Visit> {
  const answer = newAnswer();
  const { url, received, close } = await serveScenario(scenario, binding, answer);
  const { signal, clear } = deadline(settings);
  try {
    signal.throwIfAborted();
    const output = await Promise.race([client(url, signal), once(signal, "abort")]);
    signal.throwIfAborted();
    return { received, answer, succeeded: true, output: String(output) };
  } catch (error) {
    if (signal.aborted || error instanceof Runaway) throw signal.reason ?? error;
    return { received, answer, succeeded: false, output: messageOf(error) };
  } finally {
    clear();
    await close();
  }
}

/**
 * Tests a client of version 1.0, given as a shell command or a function, by running it once for each scenario.
 *
 * ```ts
 * const report = await runClientConformance("python send.py {url}");
 * ```
 */
export async function runClientConformance(
  subject: string | ClientUnderTest,
  options: ConformanceOptions = {},
): Promise<Report> {
  const started = new Date();
  const settings = settingsOf({ ...options, concurrency: options.concurrency ?? 4 });
  if (settings.versions?.includes("1.0") === false) throw new Error("A client can be tested only in version 1.0");
  if (settings.signal) setMaxListeners(0, settings.signal);
  const client = typeof subject === "string" ? commandClient(subject) : subject;
  const name = typeof subject === "string" ? subject : "a client";
  const checks = select(CLIENT_CHECKS, settings);
  const bindings = basic.bindings.filter((binding) => settings.bindings?.includes(binding) ?? true);
  const interfaces = bindings.map((binding) => `${binding}/1.0`);
  const cells = checks.flatMap((check) =>
    bindings.filter((binding) => check.bindings.includes(binding)).map((binding) => ({ check, binding })),
  );
  settings.onPlan?.({
    subject: name,
    interfaces,
    results: cells.length,
    messages: { passive: 0, prompted: 0, scripted: 0 },
  });

  const limit = pLimit(settings.concurrency);
  const visits = new Map<Scenario, Partial<Record<Binding, Promise<Visit>>>>();
  function visitOnce(scenario: Scenario, binding: Binding): Promise<Visit> {
    const known = visits.get(scenario) ?? {};
    visits.set(scenario, known);
    known[binding] ??= limit(visit, client, scenario, binding, settings);
    return known[binding];
  }

  const silences = new Map<Binding, string>();
  const results = await Promise.all(
    cells.map(async ({ check, binding }) => {
      const outcome = await attempt(0, async ({ exchanges }) => {
        const plain = await visitOnce(basic.scenario, binding);
        if (plain.received.length === 0) {
          silences.set(binding, plain.output);
          notApplicable("the client makes no call on this binding");
        }
        const own = await visitOnce(check.scenario, binding);
        exchanges.push(...own.received.map(({ exchange }) => withoutCredentials(exchange)));
        check.verify(own);
      });
      const result = resultOf({ check, interface: `${binding}/1.0`, version: "1.0" }, outcome, settings);
      settings.onResult?.(result);
      return result;
    }),
  );

  const [said] = silences.values();
  const obstacles = silences.size === bindings.length ? [`The client never called the agent: ${cut(said ?? "")}`] : [];
  const rules = RULES.filter(({ party }) => party === "client");
  const checkIds = CLIENT_CHECKS.map(({ id }) => id);
  const findings = { target: "client mode", subject: name, started, obstacles, notes: [], interfaces, messagesSent: 0 };
  return reportOf({ ...findings, party: "client", results, rules, checkIds }, settings);
}
