// Node.js reads extra authorities only as it starts, so the server that trusts one is a program of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import https from "node:https";
import { join } from "node:path";
import { generate } from "selfsigned";
import { expect, onTestFinished, test } from "vitest";
import { outline, start } from "../../node/test/harness.js";
import { ENGINES, newDatabase, scratchFolder } from "./databases.js";

const PATIENT = { timeout: 30_000 };
const extensions = [{ name: "subjectAltName", altNames: [{ type: 2, value: "hook.test" }] }];
const { cert, private: key } = await generate([{ name: "commonName", value: "hook.test" }], { extensions });

async function secureHook() {
  const requests = [];
  const server = https.createServer({ key, cert }, async (request, response) => {
    const event = JSON.parse(Buffer.concat(await request.toArray()).toString());
    requests.push({ event, name: request.socket.servername, token: request.headers["x-a2a-notification-token"] });
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `https://hook.test:${server.address().port}`, requests };
}

test.for(["memory", ...ENGINES])(
  "%s: an HTTPS webhook gets every event, and the closed server's program exits by itself",
  { timeout: 60_000 },
  async (engine, context) => {
    const location = engine === "memory" ? "" : (await newDatabase(engine, context)).location;
    const hook = await secureHook();
    const authority = join(scratchFolder(), "authority.pem");
    writeFileSync(authority, cert);
    const program = join(import.meta.dirname, "serve-once.ts");
    const child = spawn(
      process.execPath,
      ["--import=tsx", "--conditions=a2a-es-source", program, engine, location, hook.url],
      { env: { ...process.env, NODE_EXTRA_CA_CERTS: authority }, stdio: ["pipe", "inherit", "inherit"] },
    );
    onTestFinished(() => void child.kill("SIGKILL"));
    const events = () => outline(hook.requests.map(({ event }) => event));
    await expect.poll(events, PATIENT).toEqual(["task", "WORKING", "hi", "COMPLETED"]);
    expect(hook.requests).toMatchObject(Array(4).fill({ name: "hook.test", token: "token" }));
    child.stdin.end();
    await expect.poll(() => child.exitCode, PATIENT).toBe(0);
  },
);

test("a webhook whose certificate is not trusted is sent nothing", async () => {
  const { url, requests } = await secureHook();
  const server = await start(undefined, { push: { allow: ["hook.test"], resolve: async () => ["127.0.0.1"] } });
  await (await server.client()).send("hi", { taskPushNotificationConfig: { url } });
  await expect.poll(() => server.logs[0]?.problem, PATIENT).toMatch(/self.signed certificate/);
  expect(requests).toEqual([]);
});
