// ACTS, upstream's draft YAML format for conformance tests, as checks that the suite's own runner can take.
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { parse } from "yaml";
import type { Level } from "../catalogue/rule.js";
import type { Check, Need } from "../checks/check.js";
import { appliesIf, listener, testableIf, toCall } from "../checks/needs.js";
import { type Fields, fieldsOf, listOf } from "../json.js";
import { messageOf, show } from "../outcomes.js";
import { type ActsTest, messagesOf, operationOf, unsupportedIn } from "./format.js";
import { runSteps, webhookUrlsIn } from "./steps.js";

/** Reads every `*.acts.yaml` in a folder and those under it, so a file's `include` adds nothing. */
export async function loadActs(folder: string): Promise<Check[]> {
  const files = (await readdir(folder, { recursive: true })).filter((name) => /\.acts\.ya?ml$/.test(name)).sort();
  const checks = new Map<string, Check>();
  for (const file of files) {
    try {
      for (const check of checksIn(parse(await readFile(join(folder, file), "utf8")))) {
        if (checks.has(check.id)) throw new Error(`there are two tests ${check.id}`);
        checks.set(check.id, check);
      }
    } catch (error) {
      throw new Error(`${join(folder, file)}: ${messageOf(error)}`);
    }
  }
  if (checks.size === 0) throw new Error(`There is no test in any *.acts.yaml file under ${folder}`);
  return [...checks.values()];
}

function checksIn(document: unknown): Check[] {
  const { suites, include, variables, spec_version: version } = fieldsOf(document);
  if (!Array.isArray(suites) && !include) throw new Error("expected suites or include");
  return listOf(suites).flatMap((suite) =>
    listOf(suite.tests).map((test) => {
      const valid =
        typeof test.id === "string" && /^(must|should|may)$/.test(String(test.level)) && listOf(test.steps).length > 0;
      if (!valid) throw new Error(`the test ${show(test.id)} needs an id, a level and steps`);
      const tags = [suite.tags ?? [], test.tags ?? []].flat();
      const unsupported = /^1(\.0(\.\d+)?)?$/.test(String(version)) ? undefined : `the spec_version ${version}`;
      return checkOf({ ...test, steps: listOf(test.steps), tags } as ActsTest, {
        suite: String(suite.id),
        variables: fieldsOf(variables),
        unsupported,
      });
    }),
  );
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

function checkOf(test: ActsTest, from: { suite: string; variables: Fields; unsupported: unknown }): Check {
  const unsupported = from.unsupported ?? unsupportedIn(test);
  const messages = messagesOf(test);
  const transports = [test.transport, fieldsOf(test.preconditions).transport].filter(Array.isArray);
  // A test that expects no error takes for granted that the agent offers what it calls.
  const offered = test.steps.flatMap((step) => {
    const operation = operationOf(step);
    return operation && !step.expect_error && !step.raw ? toCall(operation) : [];
  });
  const name = String(test.name ?? test.id);
  return {
    scope: "interface",
    id: `${from.suite}.${test.id}`,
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
    run: (t) => runSteps(t, test, from.variables),
  };
}
