// Tasks outlive requests and are shared between them, so on workerd the server lives in a Durable Object.
import { hostSubject } from "../../../packages/node/test/host-subject.ts";

export class Agent {
  constructor(_state, env) {
    this.server = hostSubject(env.PUBLIC_URL);
  }

  fetch(request) {
    return this.server.fetch(request);
  }
}

export default { fetch: (request, env) => env.AGENT.getByName("only").fetch(request) };
