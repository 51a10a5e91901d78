import { connect, textOf } from "@a2a-es/client";
import { registryClient } from "@a2a-es/gateway/registry";
import { bearer } from "@a2a-es/server";
import { expect, test } from "vitest";
import { startGateway } from "../../../gateway/test/harness.js";
import { start } from "../../../node/test/harness.js";
import { field, savedOnWindows, workspace } from "../../test/run.js";
import { readGatewayConfig } from "./gateway-config.js";

const LISTENING = /^listening on (\S+)\n/;

test("fronts the agents of its flags and its file, keeps registrations, and is browsed", async () => {
  const [open, guarded] = [await start(), await start(undefined, { auth: [bearer({ gateway: "inner" })] })];
  const config = [
    "\uFEFFport: 1 # The flag wins.",
    "auth: { bearer: { ada: outer } }",
    "agents:",
    "  guarded:",
    `    url: ${guarded.url}`,
    "    headers:",
    `      Authorization: Bearer \${INNER}`,
    "routers:",
    "  any: { rules: [{ pattern: who, to: { names: guarded } }] }",
  ];
  const cli = workspace({ "gateway.yaml": config.join("\r\n") }, { INNER: "inner" });
  const args = ["gateway", "--port", "0", "--config", "gateway.yaml", "--agent", `open=${open.url}`];
  const first = cli.launch([...args, "--allow-agent", "127.0.0.1"]);
  const headers = { authorization: "Bearer outer" };
  await registryClient(await first.printed(LISTENING), { headers }).register({ name: "third", url: open.url });
  first.child.kill("SIGTERM");
  expect(await first.done).toMatchObject({ code: 0, err: "" });

  const url = await cli.launch(args).printed(LISTENING);
  const router = await connect(`${url}/agents/any`, { headers });
  expect((await router.send("whoami")).task.artifacts[0].parts[0].data.principal).toBe("gateway");
  expect(textOf(await (await connect(`${url}/agents/open`, { headers })).send("hi"))).toBe("hi");
  const { agents } = await cli.json(["registry", url, "--bearer", "outer", "--unhealthy"]);
  expect(agents.map(({ name }) => name)).toEqual(["guarded", "open", "third"]);
  expect(field((await cli.run(["registry", url, "--bearer", "outer", "-q", "guard"])).out, "URL")).toBe(
    `${url}/agents/guarded`,
  );
  expect(await cli.run(["registry", url])).toMatchObject({ code: 4, err: expect.stringContaining("--bearer") });
});

test("chat picks an agent from a registry, also one that only its readers can see", async () => {
  const { url } = await start();
  const gateway = await startGateway({ agents: { open: url, hidden: { url, readers: ["ada"] } } });
  const chat = (...more) =>
    workspace().run(["chat", "--registry", gateway.url, "--bearer", "ada-token", ...more], { input: "hello" });
  expect(await chat("-q", "hidden")).toMatchObject({ code: 0, out: expect.stringContaining("hello") });
  expect(await chat()).toMatchObject({ code: 2, err: expect.stringContaining("--query") });
});

test("a bad flag or file ends the command before anything is opened", async () => {
  const cli = workspace({ "bad.json": '{ "agents": { "a": { "url": 5 } } }' });
  expect(await cli.run(["gateway", "--agent", "a"])).toMatchObject({
    code: 2,
    err: expect.stringContaining("NAME=URL"),
  });
  const run = await cli.run(["gateway", "--config", "bad.json"]);
  expect(run).toMatchObject({
    code: 2,
    out: "",
    err: expect.stringContaining("bad.json: agents.a.url: expected string"),
  });
});

test.each([
  ["prot: 1", "prot: there is no such setting"],
  ["auth: {}", "auth: expected bearer, apiKey"],
  ["port: '80'", "port: expected number"],
  ["auth:\n  bearer:\n    # ada: secret", "auth.bearer: expected record, received null"],
  [`auth: { bearer: { ada: "\${A2A_UNSET}" } }`, "auth.bearer.ada: the environment variable A2A_UNSET is not set"],
  ["agents: { tasks: 'http://a.example' }", 'agents.tasks: "tasks" is taken'],
  ["agents: { a: a.example }", "agents.a.url: expected an http or https URL"],
  ["routers: { r: { rules: [{ pattern: '(', to: {} }] } }", "routers.r.rules[0].pattern: Invalid regular expression"],
  ["registry: { allow: ['http://a.example'] }", "registry.allow[0]: An allowed address must be"],
  ["push: { allow: ['http://a.example'] }", "push.allow[0]: An allowed address must be"],
  ["push: { enabled: true }", "push.enabled: there is no such setting"],
  ["push:", "push: expected object"],
  ["registry: { signedBy: [absent.json] }", "registry.signedBy[0]: Cannot read"],
  ["port: 1\nport: 2", "Map keys must be unique at line 2"],
  ["# port: 1\r", "is empty"],
  ["- port", "the file: expected object"],
])("names what is wrong in %j", (text, problem) => {
  expect(() => readGatewayConfig(workspace({ config: text }).path("config"))).toThrow(problem);
});

test("reads JSON as Windows saves it", () => {
  const cli = workspace({ config: savedOnWindows({ agents: { a: "http://a.example" }, push: false }) });
  expect(readGatewayConfig(cli.path("config"))).toEqual({
    agents: { a: { url: "http://a.example" } },
    push: false,
  });
});
