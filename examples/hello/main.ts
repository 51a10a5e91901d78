// An agent that asks a question, and a client that answers it, on each transport.
import { connect, textOf } from "@a2a-es/client";
import { serve } from "@a2a-es/node";
import { agent, inputRequired, memoryStore } from "@a2a-es/server";

const hello = agent({ name: "Hello", description: "Greets you by name" }, async function* ({ task, text }) {
  if (!task) return inputRequired("What is your name?");
  yield "Hello, ";
  yield text;
});
const server = await serve(hello, { store: memoryStore() });

for (const transport of ["JSONRPC", "HTTP+JSON", "GRPC"] as const) {
  const remote = await connect(server.url, { transport });
  const question = await remote.send("Hi");
  const answer = await remote.send("Ada", { taskId: question.task?.id });
  console.log(`${transport}: ${textOf(question)} ${textOf(answer)}`);
}

await server.close();
