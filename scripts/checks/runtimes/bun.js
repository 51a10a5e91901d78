import { hostSubject } from "../../../packages/node/test/host-subject.ts";

const url = new URL(process.argv[2]);
const server = hostSubject(url.href);
Bun.serve({ hostname: url.hostname, port: url.port, idleTimeout: 0, fetch: server.fetch });
