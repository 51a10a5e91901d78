// `npm run spec:update -- SOURCE` and `npm run spec:check -- SOURCE`. See docs/spec-updates.md.
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { SchemaError } from "../generator/refusals.js";
import { ROOT, run } from "../workspace.js";
import { bumpOf, type Comparison, compare, describe } from "./compare.js";
import { InputError } from "./input-error.js";
import { readSchema } from "./source.js";
import { SCHEMA_FILE, Stage } from "./stage.js";

/** As with `diff`, 1 means that there is something to look at, and 2 that the command could not do its job. */
const EXIT = { done: 0, attention: 1, refused: 2 };

async function update(stage: Stage, comparison: Comparison, text: string): Promise<number> {
  // Even for the same schema: it may have been copied into place by hand, and the code is then stale.
  await stage.generateAndAdopt();
  if (comparison.identical) console.log(`\n${SCHEMA_FILE} was the same already. Regenerated the code.`);
  else {
    console.log(`\nReplaced ${SCHEMA_FILE} and regenerated the code.`);
    console.log(`Drafted ${draftChangeset(comparison, text)}: a ${bumpOf(comparison)} release.`);
  }

  const { status, stdout } = await run("tsc", ["-b", "--pretty", "false"]);
  if (status !== 0) {
    console.log(`\nThis code does not compile with the new schema, and needs your hand:\n${stdout.trim()}`);
    return EXIT.attention;
  }
  console.log(
    "Every package compiles. Next, run npm test, and install it again in your projects: docs/spec-updates.md",
  );
  return EXIT.done;
}

/** The packages are versioned together, so naming the two generated ones releases all. */
function draftChangeset(comparison: Comparison, schema: string): string {
  const path = `.changeset/spec-${createHash("sha256").update(schema).digest("hex").slice(0, 8)}.md`;
  const releases = ["types", "proto"].map((name) => `"@a2a-es/${name}": ${bumpOf(comparison)}`);
  const lines = ["---", ...releases, "---", "", "Regenerate from a new A2A schema.", "", describe(comparison), ""];
  writeFileSync(join(ROOT, path), lines.join("\n"));
  return path;
}

async function main([command, source, ...rest]: string[]): Promise<number> {
  if (!source || source.startsWith("-") || rest.length > 0) {
    throw new InputError(`Usage: npm run spec:${command} -- <a2a.proto | checkout | git URL#ref>`);
  }
  // npm runs scripts at the root, and says in INIT_CWD where the user was.
  const text = await readSchema(source, process.env.INIT_CWD ?? process.cwd());
  const stage = new Stage();
  try {
    const comparison = await compare(stage, text, source);
    console.log(describe(comparison));
    if (command === "update") return await update(stage, comparison, text);
    return bumpOf(comparison) === "patch" ? EXIT.done : EXIT.attention;
  } finally {
    stage.remove();
  }
}

try {
  process.exitCode = await main(process.argv.slice(2));
} catch (error) {
  const expected = error instanceof InputError || error instanceof SchemaError;
  console.error(expected ? `${error.message}\nNothing was changed.` : error);
  process.exitCode = EXIT.refused;
}
