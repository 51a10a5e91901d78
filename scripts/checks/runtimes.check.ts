// The built packages' fetch handler on Bun, Deno and workerd.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { expectConformance, testStreamsAndDisconnects } from "../../packages/node/test/host-checks.js";
import { background, findProgram, freePort } from "../test/programs.js";
import { ROOT, temporaryFolder } from "../workspace.js";

const entry = (name) => join(ROOT, "scripts/checks/runtimes", name);
const folder = temporaryFolder();
afterAll(() => rmSync(folder, { recursive: true }));

async function workerdArguments(url) {
  // The reference agent's timers are Node's. They are what needs `nodejs_compat`.
  const outfile = join(folder, "worker.js");
  await build({ entryPoints: [entry("worker.js")], outfile, bundle: true, format: "esm", external: ["node:*"] });
  const config = `
    using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [(name = "main", worker = (
        modules = [(name = "worker.js", esModule = embed "worker.js")],
        compatibilityDate = "2026-01-01",
        compatibilityFlags = ["nodejs_compat"],
        durableObjectNamespaces = [(className = "Agent", uniqueKey = "agent", preventEviction = true)],
        durableObjectStorage = (inMemory = void),
        bindings = [(name = "AGENT", durableObjectNamespace = "Agent"), (name = "PUBLIC_URL", text = "${url}")],
      ))],
      sockets = [(name = "http", address = "${new URL(url).host}", http = (), service = "main")],
    );`;
  writeFileSync(join(folder, "config.capnp"), config);
  return ["serve", join(folder, "config.capnp")];
}

const RUNTIMES = {
  bun: (url) => ["--no-install", entry("bun.js"), url],
  deno: (url) => ["run", "--allow-net=127.0.0.1", "--no-lock", entry("deno.js"), url],
  workerd: workerdArguments,
};

for (const [name, argumentsOf] of Object.entries(RUNTIMES)) {
  const program = findProgram(name);
  describe.skipIf(!program)(name, () => {
    let url = "";
    beforeAll(async () => {
      url = `http://127.0.0.1:${await freePort()}/agents/a2a`;
      const env = { ...process.env, DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" };
      const host = background(program, await argumentsOf(url), { env });
      const isUp = () =>
        fetch(`${url}/.well-known/agent-card.json`).then(
          ({ ok }) => ok,
          () => false,
        );
      await vi.waitFor(async () => expect(await isUp(), host.output()).toBe(true), { timeout: 30_000 });
      return host.stop;
    });

    test("the conformance suite passes", () => expectConformance(url));
    // workerd does not tell a Durable Object of a caller that leaves before the response begins.
    testStreamsAndDisconnects(() => url, { reportsEarlyHangUp: name !== "workerd" });
  });
}
