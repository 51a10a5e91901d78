import { hostSubject } from "../../../packages/node/test/host-subject.ts";

const url = new URL(Deno.args[0]);
const server = hostSubject(url.href);
Deno.serve({ hostname: url.hostname, port: Number(url.port) }, server.fetch);
