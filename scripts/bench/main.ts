// `npm run bench [-- PATTERN…]` prints a Markdown table of the rows whose names match any pattern.
import { cpus } from "node:os";
import { bundleRows } from "./bundle-rows.js";
import { cliRows } from "./cli-rows.js";
import { clientRows } from "./client-rows.js";
import { featureRows } from "./feature-rows.js";
import { gatewayRows } from "./gateway-rows.js";
import { operationRows } from "./operation-rows.js";
import type { Result, Row } from "./row.js";
import { serverRows } from "./server-rows.js";
import { shapeRows } from "./shape-rows.js";
import { storeRows } from "./store-rows.js";

const patterns = process.argv.slice(2).map((text) => new RegExp(text, "i"));
const rows = [
  serverRows,
  clientRows,
  bundleRows,
  shapeRows,
  operationRows,
  featureRows,
  storeRows,
  gatewayRows,
  cliRows,
]
  .flat()
  .filter(({ name }) => patterns.length === 0 || patterns.some((each) => each.test(name)));

const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

function amount(value: number, unit: Result["unit"]): string {
  return unit === "µs" && value >= 1000 ? `${digits.format(value / 1000)} ms` : `${digits.format(value)} ${unit}`;
}

function latency({ p50, p99 }: Result["ours"]): string {
  return p50 === undefined || p99 === undefined ? "" : `${digits.format(p50)} / ${digits.format(p99)}`;
}

function cells({ name, target }: Row, { unit, ours, baseline }: Result): string[] {
  const ratio = baseline.value / ours.value;
  const verdict = target === undefined ? "" : `${digits.format(target)}x ${ratio >= target ? "met" : "**missed**"}`;
  return [
    name,
    amount(ours.value, unit),
    amount(baseline.value, unit),
    `${digits.format(ratio)}x`,
    verdict,
    latency(ours),
    latency(baseline),
  ];
}

const print = (line: string[]): void => console.log(`| ${line.join(" | ")} |`);
const header = ["Work", "Ours", "Baseline", "Ratio", "Target", "Our p50 / p99 ms", "Baseline's"];

console.log(`Node.js ${process.version} on ${cpus().length} × ${cpus()[0]?.model}\n`);
print(header);
print(header.map(() => "---"));
for (const row of rows) print(cells(row, await row.run()));
