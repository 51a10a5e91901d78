// Every TypeScript block of the READMEs and docs compiles on its own, against the built packages, and
// every link between them leads somewhere.
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sourceFiles } from "../test/checkout.js";
import { output, ROOT, run, temporaryFolder } from "../workspace.js";

const BLOCK = /^( *)(`{3,}) *(?:ts|typescript)\b.*\n([\s\S]*?)^ *\2/gm;
const pages = sourceFiles(ROOT).filter((path) => /^docs\/.*\.md$|(^|\/)README\.md$/.test(path));

/** The compiler's complaints, each at its line of its page. */
async function problemsIn(texts) {
  const folder = temporaryFolder();
  onTestFinished(() => rmSync(folder, { recursive: true }));
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"), "junction");
  for (const [page, text] of Object.entries(texts)) {
    mkdirSync(join(folder, dirname(page)), { recursive: true });
    for (const { index, 3: code } of text.matchAll(BLOCK)) {
      const line = text.slice(0, index).split("\n").length;
      writeFileSync(join(folder, `${page}.${line}.mts`), "\n".repeat(line) + code);
    }
  }
  const paths = { "a2a-es/*": [join(ROOT, "dist/*.d.ts")] };
  const compilerOptions = { rootDir: ".", resolveJsonModule: true, paths };
  const config = { extends: join(ROOT, "scripts/tsconfig.json"), compilerOptions, include: ["**/*.mts"], exclude: [] };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(config));
  const { stdout, stderr } = await run("tsc", ["--pretty", "false"], { cwd: folder });
  return (stdout + stderr).replace(/\.\d+\.mts/g, "");
}

test("every block compiles", async () => {
  await output("node", ["scripts/packaging/prepare.mjs"]);
  const texts = Object.fromEntries(pages.map((page) => [page, readFileSync(join(ROOT, page), "utf8")]));
  expect(await problemsIn(texts)).toBe("");
});

/** As GitHub makes them from a page's headings. */
function anchorsOf(path) {
  const headings = readFileSync(path, "utf8").match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test.each(pages)("the links of %s lead to files and headings", (page) => {
  const links = readFileSync(join(ROOT, page), "utf8").match(/(?<=\]\()[^):]+(?=\))/g) ?? [];
  const broken = links.filter((link) => {
    const [file, anchor] = link.split("#");
    const path = file ? join(ROOT, dirname(page), file) : join(ROOT, page);
    return !existsSync(path) || (anchor && !anchorsOf(path).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test("a block that leans on an earlier one is reported at its line", async () => {
  const page = "# Page\n\n```ts\nconst one = 1;\n```\n\n- Then:\n  ```ts\n  console.log(one);\n  ```\n";
  expect(await problemsIn({ "docs/page.md": page })).toMatch(/^docs\/page.md\(9,\d+\).*Cannot find name 'one'/);
});
