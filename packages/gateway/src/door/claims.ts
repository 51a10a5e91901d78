// Keeps messages that race or repeat one another with one agent, from before the first is sent.
//
// A claim moves to another agent only once every send that followed it has failed to connect. Those sends are counted,
// but not until there is a second one or a failure, so a lone send pays for its pin alone.
import type { Records, TaskStore } from "@a2a-es/server";
import type { Scope } from "@a2a-es/server/store";
import type { Ledger, Route } from "./ledger.js";
import { outOfReach } from "./upstreams.js";

/** Longer than any attempt to connect. */
const COUNTED = { ttlMs: 10 * 60_000 };

/** What such messages have in common. */
export type Subject = { contextId: string } | { idempotencyKey: string };

export interface Claim {
  scope: Scope;
  subject: Subject;
  route: Route;
  /** Tells this claim from an earlier or later one on the same subject. */
  ticket: string;
}

export class Claims {
  readonly #senders: Records<number>;

  constructor(
    private readonly ledger: Ledger,
    store: TaskStore,
  ) {
    this.#senders = store.records("gateway.senders");
  }

  async find(scope: Scope, subject: Subject): Promise<Claim | undefined> {
    const pinned = await this.ledger.pinned(scope, subject);
    if (!pinned) return undefined;
    const { ticket, ...route } = pinned as Route & { ticket: string };
    return { scope, subject, route, ticket };
  }

  /** Follows the subject's claim, or if there is none makes one for the route proposed. */
  async join(scope: Scope, subject: Subject, propose: () => Promise<Route>): Promise<Claim> {
    // A context that nobody has answered in is nearly always new, and not worth a look first.
    let found = "contextId" in subject ? undefined : await this.find(scope, subject);
    while (!found) {
      const [route, ticket] = [await propose(), crypto.randomUUID()];
      const pin = { ...route, ticket };
      if (await this.ledger.pin(scope, subject, pin)) return { scope, subject, route, ticket };
      found = await this.find(scope, subject);
    }
    if ((await this.#count(found, 1)) > 0) return found;
    throw outOfReach();
  }

  /** For a send that made no connection. True if it was the last to follow the claim, which is then no more. */
  async leave(claim: Claim): Promise<boolean> {
    if ((await this.#count(claim, -1)) > 0) return false;
    await this.ledger.unpin(claim.scope, claim.subject);
    return true;
  }

  /** Gives the new count. One that has reached zero stays there, as its claim is being removed. */
  async #count({ ticket }: Claim, change: number): Promise<number> {
    for (;;) {
      const old = await this.#senders.get(ticket);
      if (old?.value === 0) return 0;
      const count = (old?.value ?? 1) + change;
      const written = old
        ? await this.#senders.replace(ticket, old.version, count, COUNTED)
        : await this.#senders.create(ticket, count, COUNTED);
      if (written) return count;
    }
  }
}
