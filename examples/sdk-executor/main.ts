// An executor of the official SDK, served by a2a-es.
import { connect, textOf } from "@a2a-es/client";
import { serve } from "@a2a-es/node";
import { memoryStore } from "@a2a-es/server";
import { fromExecutor } from "@a2a-es/server/a2a-js";
import { card, WordCounter } from "./executor.js";

const store = memoryStore();
const server = await serve(fromExecutor({ card, executor: new WordCounter(), store }), { store });

const remote = await connect(server.url, { transport: "GRPC" });
console.log(textOf(await remote.send("one two three")));

await server.close();
