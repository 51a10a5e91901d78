import { expect, test } from "vitest";
import { savedOnWindows, workspace } from "../../test/run.js";
import { installationFor } from "./installation.js";

const INSTALLED = "node_modules/@a2a-es/cli";

test.each([
  ["git", { dependencies: { "a2a-es": "git+file:///a2a-es", other: "1" } }, `node_modules/a2a-es/${INSTALLED}`],
  ["tarballs", { devDependencies: { "@a2a-es/cli": "file:v/cli.tgz", "@a2a-es/server": "file:v/s.tgz" } }, INSTALLED],
  ["global", undefined, INSTALLED],
  ["clone", undefined, "packages/cli"],
])("a new project gets the libraries as the command got them: %s", (way, manifest, home) => {
  const { path, write } = workspace({ [`${home}/package.json`]: '{ "version": "1.2.3" }' });
  if (manifest) write("package.json", savedOnWindows(manifest));
  const scoped = (cli, server) => ({
    scope: "@a2a-es",
    dependencies: { "@a2a-es/cli": cli, "@a2a-es/server": server },
  });
  const expected = {
    git: { scope: "a2a-es", dependencies: { "a2a-es": "git+file:///a2a-es" } },
    tarballs: scoped("file:../v/cli.tgz", "file:../v/s.tgz"),
    global: scoped("^1.2.3", "^1.2.3"),
    clone: scoped("file:../packages/cli", "file:../packages/server"),
  };
  expect(installationFor(path("app"), path(home))).toEqual(expected[way]);
});
