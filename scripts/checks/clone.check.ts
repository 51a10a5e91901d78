// What starts from a bare clone: npm start, an install from its tarballs or its git URL, and a release.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { commitAll, copyCheckout, copySources, fingerprints } from "../test/checkout.js";
import { expectWorkingInstall } from "../test/install.js";
import { OUTSIDE, projectWith, readJson, WORKSPACES } from "../test/packages.js";
import { output, ROOT, run, temporaryFolder } from "../workspace.js";

function throwaway(folder) {
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test("npm start installs, builds and passes, after an install that failed", async () => {
  const cwd = throwaway(copySources());
  const before = fingerprints(cwd);
  const noPackages = { npm_config_offline: "true", npm_config_cache: join(cwd, "dist/empty-cache") };
  const failed = await run("npm", ["start"], { cwd, env: { ...OUTSIDE, ...noPackages } });
  expect(failed).toMatchObject({ status: 1, stderr: expect.stringContaining("ENOTCACHED") });
  // Some machines set this for everything, and npm then leaves out the compiler.
  const env = { ...OUTSIDE, NODE_ENV: "production" };
  expect(await output("npm", ["start"], { cwd, env })).toMatch(/^PASS: /m);
  expect(fingerprints(cwd)).toEqual(before);
});

test("npm run tarballs, as the README has it, gives a working library and command", { timeout: 600_000 }, async () => {
  const [cwd, vendor] = [throwaway(copySources()), join(throwaway(temporaryFolder()), "new folder")];
  await output("npm", ["run", "tarballs", "--", vendor], { cwd, env: OUTSIDE });
  await expectWorkingInstall(await projectWith(readdirSync(vendor).map((name) => join(vendor, name))), "@a2a-es");
});

test("the root package bundles every workspace", () => {
  expect(Object.keys(readJson(ROOT, "package.json").dependencies)).toEqual(WORKSPACES.map(({ name }) => name).sort());
});

test("an install from git gives a working library and command", { timeout: 600_000 }, async () => {
  const repository = throwaway(copySources());
  await commitAll(repository);
  await expectWorkingInstall(await projectWith([`git+${pathToFileURL(repository)}`]), "a2a-es");
});

test("a minor changeset gives every package the next minor version, and a changelog", async () => {
  const cwd = throwaway(copyCheckout());
  for (const path of Object.keys(fingerprints(cwd))) if (/^.changeset\/.*\.md$/.test(path)) rmSync(join(cwd, path));
  writeFileSync(join(cwd, ".changeset/test.md"), '---\n"@a2a-es/types": minor\n---\n\nA new field.\n');
  await commitAll(cwd);
  await output("changeset", ["version"], { cwd });
  const [major, minor] = WORKSPACES[0].version.split(".");
  for (const { name } of WORKSPACES) {
    expect(readJson(cwd, "node_modules", name, "package.json").version, name).toBe(`${major}.${Number(minor) + 1}.0`);
    expect(existsSync(join(cwd, "node_modules", name, "CHANGELOG.md")), name).toBe(true);
  }
  expect(readFileSync(join(cwd, "packages/types/CHANGELOG.md"), "utf8")).toContain("A new field.");
});
