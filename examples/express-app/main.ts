// An agent under /a2a of an Express app that has a body parser and routes of its own.
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { connect, textOf } from "@a2a-es/client";
import { expressHandler } from "@a2a-es/node/express";
import { agent, createServer, memoryStore } from "@a2a-es/server";
import express from "express";

const app = express();
app.use(express.json());
app.get("/", (_request, response) => response.send("The app's own page"));
const listener = app.listen(0, "127.0.0.1");
await once(listener, "listening");
const origin = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;

const shout = agent({ name: "Shout", description: "Says it louder" }, ({ text }) => text.toUpperCase());
const server = createServer(shout, { store: memoryStore(), publicUrl: `${origin}/a2a` });
app.use("/a2a", expressHandler(server));
// Clients that know only the origin look for the card here.
app.get("/.well-known/agent-card.json", expressHandler(server));

const remote = await connect(origin);
console.log(await (await fetch(origin)).text());
console.log(textOf(await remote.send("hello from express")));

await server.close();
listener.close();
