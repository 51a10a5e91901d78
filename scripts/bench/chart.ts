// `npx tsx scripts/bench/chart.ts` draws the rows of docs/performance.md that are against the official SDK.
import { readFileSync, writeFileSync } from "node:fs";

const docs = new URL("../../docs/", import.meta.url);
const [ROW, LEFT, PER_DECADE, TOP] = [18, 320, 160, 50];
const TICKS = [1, 3, 10, 30, 100, 300];

const rows = readFileSync(new URL("performance.md", docs), "utf8")
  .split("\n")
  .map((line) => line.split("|").map((cell) => cell.trim()))
  .filter(([, name = "", , , ratio = ""]) => /^[\d.,]+x$/.test(ratio) && !name.includes(" against "))
  .map(([, name, , , ratio = "", target = ""]) => ({
    name,
    ratio: Number(ratio.replace(/[x,]/g, "")),
    missed: target.includes("missed"),
  }))
  .sort((a, b) => b.ratio - a.ratio);

const x = (ratio: number): number => Math.round(LEFT + 50 + PER_DECADE * Math.log10(ratio));
const height = TOP + rows.length * ROW + 24;

const grid = TICKS.map(
  (tick) =>
    `<path d="M${x(tick)} ${TOP - 6}V${height - 22}" stroke="#d5d8de"/><text x="${x(tick)}" y="${height - 8}" text-anchor="middle">${tick}x</text>`,
);

const bars = rows.map(({ name, ratio, missed }, index) => {
  const y = TOP + index * ROW;
  const [from, to] = [Math.min(x(1), x(ratio)), Math.max(x(1), x(ratio))];
  return [
    `<text x="${LEFT}" y="${y + 10}" text-anchor="end">${name}</text>`,
    `<rect x="${from}" y="${y}" width="${to - from}" height="12" fill="${missed ? "#d97706" : "#4f46e5"}"/>`,
    `<text x="${to + 5}" y="${y + 10}">${ratio}x</text>`,
  ].join("");
});

const svg = [
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 860 ${height}" font-family="sans-serif" font-size="12" fill="#1f2430">`,
  '<rect width="100%" height="100%" fill="#fff"/>',
  `<text x="16" y="24" font-size="14">The official SDK's cost divided by ours, on a log scale. Orange: below our target.</text>`,
  ...grid,
  ...bars,
  "</svg>\n",
];
writeFileSync(new URL("images/performance.svg", docs), svg.join("\n"));
