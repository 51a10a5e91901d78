// What must work in a project that has installed a2a-es, whichever way.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { output, ROOT } from "../workspace.js";
import { OUTSIDE } from "./packages.js";
import { background } from "./programs.js";

/** `scope` is what the packages' names follow in an import. */
export async function expectWorkingInstall(cwd, scope) {
  const options = { cwd, env: OUTSIDE };
  const program = `
    import { A2AError, connect, textOf } from "${scope}/client";
    import { serve } from "${scope}/node";
    import { agent, A2AError as ServersError } from "${scope}/server";
    import { sqliteStore } from "${scope}/store-sql";
    import type { Task } from "${scope}/types";
    import openApi from "${scope}/types/schemas/v1/openapi.json" with { type: "json" };

    const hello = agent({ name: "Hello", description: "Greets you" }, async function* ({ text }) {
      yield "Hello, " + text;
    });
    const store = await sqliteStore("tasks.sqlite");
    const server = await serve(hello, { store });
    for (const transport of ["JSONRPC", "HTTP+JSON", "GRPC"] as const) {
      const task: Task | undefined = (await (await connect(server.url, { transport })).send(transport)).task;
      console.log(task && textOf(task));
    }
    // @ts-expect-error The types are real ones.
    server.nothing;
    console.log(A2AError === ServersError, openApi.openapi);
    await server.close();
    await store.close();`;
  writeFileSync(join(cwd, "main.ts"), program);
  const flags = ["--strict", "--module", "nodenext", "--target", "es2023", "--resolveJsonModule", "--types", "node"];
  await output("tsc", ["main.ts", ...flags, "--typeRoots", join(ROOT, "node_modules/@types")], { cwd });
  expect(await output("node", ["main.js"], options)).toBe(
    "Hello, JSONRPC\nHello, HTTP+JSON\nHello, GRPC\ntrue 3.1.0\n",
  );

  const command = join(cwd, "node_modules/.bin/a2a-es");
  await output(command, ["init", "app"], options);
  await output("tsc", ["--project", "app"], { cwd });
  for (const module of [[], ["app/agent.ts"]]) {
    const server = background(command, ["serve", ...module, "--port", "0"], {
      cwd,
      env: { ...process.env, ...OUTSIDE },
    });
    onTestFinished(server.stop);
    await vi.waitFor(() => expect(server.output()).toMatch(/listening on \S+\n/), { timeout: 60_000 });
    const [, url] = /listening on (\S+)/.exec(server.output());
    expect(await output(command, ["conformance", url], options)).toMatch(/^PASS: /m);
    await server.stop();
  }
}
