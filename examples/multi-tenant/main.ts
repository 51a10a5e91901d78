// Three agents on one port, each reached in three ways: by path, by the `tenant` field and by credential.
import assert from "node:assert/strict";
import { type Client, connect, textOf } from "@a2a-es/client";
import { credentials } from "@a2a-es/client/auth";
import { serve } from "@a2a-es/node";
import { agent, apiKey, memoryStore } from "@a2a-es/server";
import { agents } from "./agents.js";

// Callers that are routed by their key start from this agent's card.
const lobby = agent({ name: "Lobby", description: "Your key chooses your agent" }, () => "Name a tenant");

const server = await serve(lobby, {
  store: memoryStore(),
  tenants: agents,
  auth: [
    apiKey({
      operator: "key-for-all",
      ann: { secret: "key-for-hello", tenant: "hello" },
      ben: { secret: "key-for-palindrome", tenant: "palindrome" },
      cat: { secret: "key-for-reverse", tenant: "reverse" },
    }),
  ],
});

const withKey = (tenant: string) => ({ interceptors: [credentials({ apiKey: `key-for-${tenant}` })] });

const ways: Record<string, (tenant: string) => Promise<Client>> = {
  // The tenant's own card is at /TENANT/.well-known/agent-card.json, and its calls go to /TENANT/message:send.
  path: (tenant) => connect(`${server.url}/${tenant}`, { ...withKey("all"), transport: "HTTP+JSON" }),
  field: (tenant) => connect(server.url, { ...withKey("all"), tenant }),
  credential: (tenant) => connect(server.url, withKey(tenant)),
};

const expected = {
  hello: "Hello, never odd or even",
  palindrome: "That is a palindrome",
  reverse: "even or odd never",
};

for (const [way, reach] of Object.entries(ways)) {
  for (const [tenant, answer] of Object.entries(expected)) {
    const said = textOf(await (await reach(tenant)).send("never odd or even"));
    console.log(`${tenant} by ${way}: ${said}`);
    assert.equal(said, answer);
  }
}

const trespasser = await connect(server.url, { ...withKey("hello"), tenant: "reverse" });
await assert.rejects(trespasser.send("hi"), { code: "PERMISSION_DENIED" });
await server.close();
