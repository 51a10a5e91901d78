// ACTS, upstream's draft YAML format for conformance tests, as checks that the suite's own runner can take.
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { parse } from "yaml";
import type { Level } from "../catalogue/rule.js";
import type { Check, Need } from "../checks/check.js";
import { appliesIf, listener, testableIf, toCall } from "../checks/needs.js";
import { type Fields, fieldsOf, listOf } from "../json.js";
import { messageOf, show } from "../outcomes.js";
import { BINDING_NAMES } from "../wire/exchange.js";
import { type ActsTest, messagesOf, operationOf, unsupportedIn } from "./format.js";
import { runSteps, webhookUrlsIn } from "./steps.js";
import { inline } from "./variables.js";

/** Reads one file, or every `*.acts.yaml` in a folder and those under it. No `include` is followed. */
export async function loadActs(path: string): Promise<Check[]> {
  const checks = new Map<string, Check>();
  for (const file of await filesAt(path)) {
    try {
      const text = new TextDecoder("utf-8", { fatal: true }).decode(await readFile(file));
      for (const check of checksIn(parse(text.replaceAll(/\r\n?/g, "\n")))) {
        if (checks.has(check.id)) throw new Error(`there are two tests ${check.id}`);
        checks.set(check.id, check);
      }
    } catch (error) {
      throw new Error(`${file}: ${messageOf(error)}`);
    }
  }
  if (checks.size === 0) throw new Error(`There is no test in ${path}. In a folder, only *.acts.yaml files are read.`);
  return [...checks.values()];
}

async function filesAt(path: string): Promise<string[]> {
  if (!(await stat(path)).isDirectory()) return [path];
  const names = (await readdir(path, { recursive: true })).filter((name) => /\.acts\.ya?ml$/.test(name));
  return names.sort().map((name) => join(path, name));
}

function checksIn(document: unknown): Check[] {
  const { suites, include, variables, spec_version: version } = fieldsOf(document);
  if (!Array.isArray(suites) && !include) throw new Error("expected suites or include");
  const unsupported = /^1(\.0(\.\d+)?)?$/.test(String(version)) ? undefined : `the spec_version ${version}`;
  return listOf(suites).flatMap((suite) => {
    if (suite.id === undefined || !Array.isArray(suite.tests))
      throw new Error(`the suite ${show(suite.id)} needs an id and tests`);
    return listOf(suite.tests).map((written) => {
      const test = testOf(inline(written, fieldsOf(variables)), suite);
      return checkOf(test, { suite: String(suite.id), unsupported: unsupported ?? unsupportedIn(test) });
    });
  });
}

function testOf(test: Fields, suite: Fields): ActsTest {
  const steps = listOf(test.steps);
  if (typeof test.id !== "string" || !/^(must|should|may)$/.test(String(test.level)) || steps.length === 0)
    throw new Error(`the test ${show(test.id)} needs an id, a level and steps`);
  return { ...test, steps, tags: [suite.tags ?? [], test.tags ?? []].flat() } as ActsTest;
}

/** Each list that the test limits itself to. A misspelt name would drop the test from the run unseen. */
function transportsOf({ id, transport, preconditions }: ActsTest): unknown[][] {
  const lists = [transport, fieldsOf(preconditions).transport].filter(Boolean).map((each) => [each].flat());
  const known = Object.keys(BINDING_NAMES);
  const unknown = lists.flat().find((name) => !known.includes(String(name)));
  if (unknown) throw new Error(`the test ${show(id)} names the transport ${show(unknown)}, not ${known.join(", ")}`);
  return lists;
}

function preconditions({ capabilities, skills, extensions }: Fields): Need {
  return appliesIf(({ agent }) => {
    const card = agent.served[0].json;
    const declared: Fields = { authentication: agent.secured, ...fieldsOf(card.capabilities) };
    return (
      Object.entries(fieldsOf(capabilities)).every(([name, wanted]) => (declared[name] ?? false) === wanted) &&
      listOf(skills).every(({ id }) => listOf(card.skills).some((skill) => skill.id === id)) &&
      [extensions ?? []].flat().every((uri) => listOf(declared.extensions).some((extension) => extension.uri === uri))
    );
  }, "the card does not meet the test's preconditions");
}

function checkOf(test: ActsTest, { suite, unsupported }: { suite: string; unsupported: unknown }): Check {
  const messages = messagesOf(test);
  const transports = transportsOf(test);
  // A test that expects no error takes for granted that the agent offers what it calls.
  const offered = test.steps.flatMap((step) => {
    const operation = operationOf(step);
    return operation && !step.expect_error && !step.raw ? toCall(operation) : [];
  });
  const name = String(test.name ?? test.id);
  return {
    scope: "interface",
    id: `${suite}.${test.id}`,
    title: name,
    tier: test.requires_behaviors?.length ? "scripted" : messages > 0 ? "prompted" : "passive",
    rule: {
      id: test.id,
      level: test.level.toUpperCase() as Level,
      text: String(test.description ?? name).trim(),
      sections: { "1.0": /(?:^|#|section-)(\d+(?:\.\d+)+)$/.exec(String(test.spec_ref))?.[1] ?? "" },
      party: "server",
    },
    on: ({ binding }) => transports.every((list) => list.includes(binding)),
    needs: [
      testableIf(() => !unsupported, `the suite does not support ${unsupported}`),
      preconditions(fieldsOf(test.preconditions)),
      ...offered,
      ...(webhookUrlsIn(test).length > 0 ? [listener] : []),
    ],
    messages,
    run: (t) => runSteps(t, test),
  };
}
