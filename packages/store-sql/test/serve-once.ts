// A program that serves, sends one keyed message with a webhook, and closes when its input ends. It must then exit.
import { connect } from "@a2a-es/client";
import { serve } from "@a2a-es/node";
import { agent, memoryStore } from "@a2a-es/server";
import { postgresStore, sqliteStore } from "@a2a-es/store-sql";

const [engine, location, url] = process.argv.slice(2);
const store = await { memory: () => memoryStore(), sqlite: sqliteStore, postgres: postgresStore }[engine](location);
const echo = agent({ name: "Echo", description: "Echoes" }, async function* ({ text }) {
  yield text;
});
const server = await serve(echo, { store, push: { allow: ["hook.test"], resolve: async () => ["127.0.0.1"] } });
const remote = await connect(server.url, { cache: false });
await remote.sendMessage(
  {
    message: { messageId: "m", role: "ROLE_USER", parts: [{ text: "hi" }] },
    configuration: { taskPushNotificationConfig: { url, token: "token" } },
  },
  { headers: { "idempotency-key": "key" } },
);
await process.stdin.toArray();
await server.close();
await store.close?.();
