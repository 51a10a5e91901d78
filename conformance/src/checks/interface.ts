import { cannotTest, demand } from "../outcomes.js";
import { describeOutcome } from "../wire/errors.js";
import { check } from "./check.js";
import { lookUp } from "./requests.js";

/** Every other check of an interface waits for this one. */
export const answers = check("interface.answers", "The interface answers in its binding and version", {
  rule: "card-interfaces",
  async run(t) {
    const { exchange } = await lookUp(t);
    if (t.endedIn(exchange, "UNAUTHENTICATED") || t.endedIn(exchange, "PERMISSION_DENIED")) {
      cannotTest(
        t.run.settings.headers
          ? "the agent refuses the credentials given"
          : "the agent wants credentials (--bearer, --api-key or --basic)",
      );
    }
    const { error, documents } = exchange;
    const absent = {
      jsonrpc: error && (error.code === undefined || error.code === -32601),
      rest: error && documents.length === 0,
      grpc: error?.code === "UNAVAILABLE" || error?.code === "UNIMPLEMENTED",
    }[t.link.binding];
    const otherVersion = t.link.version === "1.0" && t.endedIn(exchange, "VERSION_NOT_SUPPORTED");
    demand(
      !absent && !otherVersion,
      `an A2A ${t.link.version} answer to a request for a task`,
      describeOutcome(exchange),
    );
  },
});
