// Sets a new schema against the checkout's.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Protocol, protocolsOf } from "../generator/model.js";
import { ROOT } from "../workspace.js";
import { type Change, changesBetween } from "./changes.js";
import { InputError } from "./input-error.js";
import { type Image, SCHEMA_FILE, SCHEMA_PACKAGE, type Stage } from "./stage.js";

export interface Comparison {
  changes: Change[];
  /** What `buf breaking` found. */
  violations: string[];
  /** Not even the comments differ. */
  identical: boolean;
}

/** Leaves `text` compiled in the stage. `name` is what errors call it. */
export async function compare(stage: Stage, text: string, name: string): Promise<Comparison> {
  const current = readFileSync(join(ROOT, SCHEMA_FILE), "utf8");
  const before = await stage.compile(current, SCHEMA_FILE);
  const after = await stage.compile(text, name);
  const changes = changesBetween(protocolOf(before, SCHEMA_FILE), protocolOf(after, name));
  return { changes, violations: await stage.breaking(before, after), identical: text === current };
}

function protocolOf({ registry }: Image, name: string): Protocol {
  const found = registry.getFile(SCHEMA_FILE.replace("proto/", ""))?.proto.package;
  if (found !== SCHEMA_PACKAGE) {
    const declared = found ? `the package ${found}` : "no package";
    throw new InputError(`${name} is not a schema of A2A 1.x: it declares ${declared}, not ${SCHEMA_PACKAGE}`);
  }
  return protocolsOf(registry)[0] as Protocol;
}

export function bumpOf({ changes, violations }: Comparison): "major" | "minor" | "patch" {
  if (violations.length > 0 || changes.some(({ breaking }) => breaking)) return "major";
  return changes.length > 0 ? "minor" : "patch";
}

/** The comparison as Markdown, for the terminal and the changelog alike. */
export function describe({ changes, violations }: Comparison): string {
  if (changes.length + violations.length === 0) return "No differences in the protocol.";
  const lines = changes.map(({ text, breaking }) => `- ${text}${breaking ? " [breaking]" : ""}`);
  const verdict =
    violations.length > 0
      ? ["buf breaking found:", ...violations.map((text) => `- ${text}`)]
      : ["buf breaking found nothing."];
  return [...lines, "", ...verdict].join("\n").trim();
}
