// A registry, four agents that register themselves, and an orchestrator that finds them by skill.
// Run it with: npx tsx examples/hiring-pipeline/main.ts
import assert from "node:assert/strict";
import { connect, textOf } from "@a2a-es/client";
import { keepRegistered, parallel, registryClient, sequential, serveGateway } from "@a2a-es/gateway";
import { serve } from "@a2a-es/node";
import { bearer, memoryStore } from "@a2a-es/server";
import { specialists } from "./specialists.js";

const token = crypto.randomUUID();
const gateway = await serveGateway({
  store: memoryStore(),
  auth: [bearer({ recruiting: token })],
  // Only public addresses can be registered, unless the operator says otherwise.
  registry: { allow: ["127.0.0.1"] },
});
const registry = registryClient(gateway.url, { headers: { authorization: `Bearer ${token}` } });

const servers = await Promise.all(specialists.map((each) => serve(each, { store: memoryStore() })));
const registrations = await Promise.all(servers.map(({ url }) => keepRegistered(registry, { url })));
for (const { name, url } of (await registry.list({ tag: "hiring" })).agents) console.log(`${name} is at ${url}`);

// Each is looked up when it is needed, so a replacement is found as soon as it has registered.
const withSkill = (skill: string) => () => registry.connect({ skill });
const assess = parallel(
  { name: "Assessment", description: "Scores and prices an application" },
  { score: withSkill("score"), salary: withSkill("propose-salary") },
  { atLeast: 2 },
);
const pipeline = sequential(
  { name: "Hiring", description: "Takes a résumé to an interview" },
  { read: withSkill("read-resume"), assess, book: withSkill("book-interview") },
);
const orchestrator = await serve(pipeline, { store: memoryStore() });

const hiring = await connect(orchestrator.url);
const stream = hiring.stream("Name: Applicant 17\nYears: 6\nSkills: TypeScript, gRPC, Go");
for await (const event of stream) if (event.statusUpdate) console.log(textOf(event));
const { task } = await hiring.send("Tuesday", { taskId: stream.task?.id });
assert(task?.status.state === "TASK_STATE_COMPLETED");
console.log(textOf(task));

await Promise.all(registrations.map((each) => each.stop()));
await Promise.all([orchestrator, gateway, ...servers].map((each) => each.close()));
