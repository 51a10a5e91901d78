// What the specification asks of clients. Client mode tests these.
import { INTERNAL, must, should } from "./rule.js";

const ONE_MESSAGE = "Client mode watches a client send one message, which does not involve this.";

export const CLIENT_RULES = {
  "client-version": must("3.6.1", "Every call names its protocol version, as major and minor."),
  "client-negotiates": must("3.6.3", "An SDK picks an interface of a version that it speaks."),
  "client-interface": must("8.3.2", "The client calls the first interface that it supports, at that interface's URL."),
  "client-tenant": must("8.3.2", "Every request carries the interface's tenant, and none when it has none."),
  "client-requests": must("5.7", "Requests have the schema's shapes and the binding's envelope."),
  "client-answers": must("3.1.1", "The client takes a task or a message as the answer to a send."),
  "client-errors": must("3.3.2", "An error or a failed task is not taken for success."),
  "client-streams": must("9.4.2", "The client reads any legal event stream, and follows it to the task's end."),
  "client-unknown-fields": should("5.7", "Fields that the client does not know are ignored."),
  "client-capabilities": should("3.3.4", "The client checks the card before it uses an optional operation."),
  "client-fallback": should("5.2", "The client falls back on another interface."),
  "client-context": should("3.4.1", "The client does not invent a context id."),
  "client-opaque": should("3.4.1", "The agent's context ids are treated as opaque.", INTERNAL),
  "client-references": should("3.4.3", "Related tasks are named in referenceTaskIds.", ONE_MESSAGE),
  "client-history": must("3.7", "Neither messages nor history are relied on for critical information.", INTERNAL),
  "client-tls": should("7.2", "The server's certificate is verified.", "Scenario servers are plain HTTP on loopback."),
  "client-task-auth": should(
    "7.6.2",
    "While a task waits for authorization, the client keeps watching it.",
    ONE_MESSAGE,
  ),
  "client-extended-card": must("3.1.11", "The extended card is fetched with a declared scheme.", ONE_MESSAGE),
  "client-extended-cache": should("3.1.11", "The extended card replaces the public one in the cache.", INTERNAL),
  "client-verifies": must(
    "8.4.3",
    "Signatures are verified over the canonical card, never with a revoked key.",
    "Trusted keys are each client's own.",
  ),
  "client-signature": should(
    "8.4.3",
    "A card is trusted only after one signature is verified.",
    "Trusted keys are each client's own.",
  ),
  "client-caching": should("8.6.2", "Cards are cached and revalidated as HTTP says.", ONE_MESSAGE),
  "client-webhook": must("13.2", "A webhook checks credentials and the task's id, and answers 2xx.", ONE_MESSAGE),
  "client-webhook-care": should(
    "13.2",
    "A webhook is on HTTPS, idempotent and rate limited, with a token of its own.",
    ONE_MESSAGE,
  ),
};
