// A streaming LLM call as an agent. For a real one, pass a model from any of the `ai` package's providers.
import { connect, textOf } from "@a2a-es/client";
import { serve } from "@a2a-es/node";
import { memoryStore } from "@a2a-es/server";
import { llmAgent } from "./agent.js";
import { mockModel } from "./mock-model.js";

const model = mockModel("A2A lets agents hand tasks to one another.");
const server = await serve(llmAgent(model), { store: memoryStore() });

const remote = await connect(server.url);
for await (const event of remote.stream("What is A2A?")) process.stdout.write(textOf(event));
process.stdout.write("\n");

await server.close();
