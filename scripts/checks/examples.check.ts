// An example is a folder of examples/ whose main.ts runs to its end and exits 0.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { output, ROOT } from "../workspace.js";

const examples = readdirSync(join(ROOT, "examples"), { withFileTypes: true }).filter((entry) => entry.isDirectory());

const ENDINGS = {
  hello: "GRPC: What is your name? Hello, Ada\n",
  "express-app": "The app's own page\nHELLO FROM EXPRESS\n",
  "hiring-pipeline": "Interview with Applicant 17 on Tuesday, with a budget of 84000.\n",
  "multi-tenant": "reverse by credential: even or odd never\n",
  "llm-agent": "A2A lets agents hand tasks to one another.\n",
  "sdk-executor": "3 words\n",
};

test.each(examples.map(({ name }) => name))("examples/%s runs", async (name) => {
  const printed = await output("tsx", [`examples/${name}/main.ts`], { timeout: 120_000 });
  expect(printed).toMatch(ENDINGS[name] ?? "an ending, to be listed in ENDINGS");
});
