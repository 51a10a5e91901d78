// Who may start a turn now, who waits, and who is refused. All counts are of this instance alone.
import { A2AError } from "@a2a-es/core";
import type { Agent } from "../agent.js";
import type { Scope } from "../store/task-store.js";

export interface TaskLimits {
  /** Turns under way or queued for one principal in one tenant. Anonymous callers count as one. Default 25,000. */
  perPrincipal?: number;
  /** The same for all of a tenant's callers. Default 100,000. */
  perTenant?: number;
}

const DEFAULT_MAX_QUEUED = 1000;

function exhausted(message: string): A2AError {
  return new A2AError("RESOURCE_EXHAUSTED", message, { retryAfterMs: 1000 });
}

/** One turn's right to run, from before its handler is called until it has written its last. */
export interface Ticket {
  /** Its token as a task's writer. */
  readonly writer: string;
  readonly scope: Scope;
  /** The work was admitted before, so no limit refuses it. */
  readonly readmitted: boolean;
  line?: Line;
  /** Present if the turn has to wait. It resolves when the turn may start, or has left. */
  ready?: Promise<void>;
}

/** The turns of one agent that has a `concurrency`. */
interface Line {
  running: number;
  waiting: Map<Ticket, () => void>;
}

export class Admission {
  readonly #tenants = new Map<string, { turns: number; byOwner: Map<string, number> }>();
  readonly #lines = new WeakMap<Agent, Line>();
  readonly #perPrincipal: number;
  readonly #perTenant: number;

  constructor({ perPrincipal = 25_000, perTenant = 100_000 }: TaskLimits = {}) {
    this.#perPrincipal = perPrincipal;
    this.#perTenant = perTenant;
  }

  get isIdle(): boolean {
    return this.#tenants.size === 0;
  }

  enter({ scope, readmitted }: Ticket): void {
    const tenant = this.#tenants.get(scope.tenant) ?? { turns: 0, byOwner: new Map<string, number>() };
    const own = tenant.byOwner.get(scope.owner) ?? 0;
    if (own >= this.#perPrincipal && !readmitted)
      throw exhausted(`A caller may have at most ${this.#perPrincipal} tasks running at once`);
    if (tenant.turns >= this.#perTenant && !readmitted)
      throw exhausted(`A tenant may have at most ${this.#perTenant} tasks running at once`);
    tenant.byOwner.set(scope.owner, own + 1);
    if (tenant.turns++ === 0) this.#tenants.set(scope.tenant, tenant);
  }

  /** Takes one of the agent's places, or else a place in its queue. */
  lineUp(ticket: Ticket, agent: Agent): void {
    const { concurrency, maxQueued = DEFAULT_MAX_QUEUED } = agent.profile;
    if (concurrency === undefined) return;
    const line = this.#lines.get(agent) ?? { running: 0, waiting: new Map() };
    this.#lines.set(agent, line);
    if (line.running < concurrency) line.running++;
    else if (line.waiting.size >= maxQueued && !ticket.readmitted)
      throw exhausted(`The agent is busy, and its queue of ${maxQueued} tasks is full`);
    else ticket.ready = new Promise((resolve) => line.waiting.set(ticket, resolve));
    ticket.line = line;
  }

  leave(ticket: Ticket): void {
    const { scope, line } = ticket;
    const tenant = this.#tenants.get(scope.tenant);
    const own = tenant?.byOwner.get(scope.owner) ?? 0;
    if (!tenant || --tenant.turns === 0) this.#tenants.delete(scope.tenant);
    else if (own > 1) tenant.byOwner.set(scope.owner, own - 1);
    else tenant.byOwner.delete(scope.owner);
    if (!line) return;

    // A running turn passes its place to the first in the queue; a waiting one just stops waiting.
    const [released] = line.waiting.has(ticket) ? [ticket] : line.waiting.keys();
    if (released) {
      line.waiting.get(released)?.();
      line.waiting.delete(released);
    } else line.running--;
  }
}
