// Code that only some agents need, so that a page downloads it only for them.
//
// Each module names what the client takes from its package, which leaves the server's half out. Each also names the
// whole client. esbuild makes one file for every set of entry points that share code, and would otherwise cut what every
// page needs into four, which is 1.4 kB more after gzip.
import { A2AError, type AgentInterface } from "@a2a-es/core";
import { remote } from "@a2a-es/core/binding";

interface Code {
  rest?: typeof import("./rest.js");
  old?: typeof import("./v03.js");
}

export async function codeFor({ protocolBinding, protocolVersion }: AgentInterface): Promise<Code> {
  try {
    const [rest, old] = await Promise.all([
      protocolBinding === "HTTP+JSON" ? import("./rest.js") : undefined,
      protocolVersion === "0.3" ? import("./v03.js") : undefined,
    ]);
    return { rest, old };
  } catch (cause) {
    // A page that is offline must be able to try again, and to go on with the interface whose code it has.
    const message = `Could not load the client's code for ${protocolBinding} ${protocolVersion}: ${cause}`;
    throw remote(Object.assign(new A2AError("UNAVAILABLE", message, { cause }), { unsent: true }));
  }
}
