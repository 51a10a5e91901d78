import { A2AError, type CallContext, type Logger, type TaskState, type TaskView } from "@a2a-es/core";
import type { Agent, Turn } from "../agent.js";
import { Dispatcher } from "../push/dispatcher.js";
import type { PushOptions, WebhookSender } from "../push/options.js";
import type { Records } from "../store/records.js";
import type { Scope, Snapshot, TaskHead, TaskStore } from "../store/task-store.js";
import { Admission, type TaskLimits, type Ticket } from "./admission.js";
import { within } from "./clock.js";
import { newId } from "./events.js";
import { Follower, taskNotFound } from "./follower.js";
import { LeaseKeeper } from "./lease-keeper.js";
import { recover } from "./recovery.js";
import { Run, type RunSetup } from "./run.js";
import type { AgentTurn, TurnInputs } from "./turn.js";

/** How long a readiness check waits for the store, and each step of a shutdown that needs it. */
const STORE_PATIENCE_MS = 2000;
/** A turn's inputs are deleted when it ends. The expiry is for those that a failure leaves behind. */
const TURN_INPUTS_TTL_MS = 30 * 24 * 3600 * 1000;

/** Called when a task's turn starts to run. A function that it returns is called when the turn ends. */
// biome-ignore lint/suspicious/noConfusingVoidType: an observer need not return anything
export type TurnObserver = (turn: Turn, agent: Agent) => ((state: TaskState) => void) | void;

export interface RuntimeOptions {
  store: TaskStore;
  logger: Logger;
  /** Finds a tenant's agent, to run again a task whose instance has died. */
  agentFor(tenant: string | undefined): Promise<Agent | undefined>;
  /** Without it, no webhook is registered or served. */
  push?: PushOptions;
  taskLimits?: TaskLimits;
  onTurn?: TurnObserver;
}

export function scopeOf(context: CallContext): Scope {
  return { tenant: context.tenant ?? "", owner: context.principal?.id ?? "" };
}

function isVisible(head: TaskHead, context: CallContext): boolean {
  return head.tenant === (context.tenant ?? "") && head.owner === (context.principal?.id ?? "");
}

function shuttingDown(): A2AError {
  return new A2AError("UNAVAILABLE", "The server is shutting down", { retryAfterMs: 1000 });
}

/** What all of a server's agents share: the store, and the runs and readers that are alive in this process. */
export class Runtime {
  readonly store: TaskStore;
  readonly logger: Logger;
  readonly sender: WebhookSender | undefined;
  readonly onTurn: TurnObserver | undefined;
  /** What it takes to run a turn again, by its writer token. */
  readonly turnInputs: Records<TurnInputs>;
  readonly #id = newId();
  readonly #runs = new Set<Run>();
  readonly #followers = new Set<Follower>();
  readonly #admission: Admission;
  readonly #keeper: LeaseKeeper | undefined;
  readonly #dispatcher: Dispatcher | undefined;
  /** The tickets whose turns have their inputs stored. */
  readonly #saved = new Set<Ticket>();
  #started = 0;
  #phase: "open" | "draining" | "closed" = "open";
  #onIdle: (() => void) | undefined;

  constructor(private readonly options: RuntimeOptions) {
    const { store, logger, push } = options;
    const { leases } = store;
    this.store = store;
    this.logger = logger;
    this.sender = push?.sender;
    this.onTurn = options.onTurn;
    this.turnInputs = store.records("a2a.turns");
    this.#admission = new Admission(options.taskLimits);
    this.#dispatcher = push && new Dispatcher(store, logger, push);
    this.#keeper =
      leases &&
      new LeaseKeeper({
        leases,
        instance: this.#id,
        logger,
        recover: (orphan) => recover(this, orphan),
        onCutOff: () => this.#dismissReaders(),
      });
  }

  /** A task's head. Someone else's task is a missing one (section 13.1). */
  async head(id: string, context: CallContext): Promise<TaskHead> {
    const head = await this.store.head(id);
    if (!head || !isVisible(head, context)) throw taskNotFound(id);
    return head;
  }

  async load(id: string, view: TaskView, context: CallContext): Promise<Snapshot> {
    const snapshot = await this.store.load(id, view);
    if (!snapshot || !isVisible(snapshot.head, context)) throw taskNotFound(id);
    return snapshot;
  }

  /** A reader that a shutdown will end. Pass it to `release` when done. */
  follow(id: string, from: { after: number; behind?: boolean }): Follower {
    const follower = new Follower(this.store, id, from);
    this.#followers.add(follower);
    return follower;
  }

  release(follower: Follower): void {
    follower.end();
    this.#followers.delete(follower);
  }

  checkOpen(): void {
    if (this.#phase !== "open") throw shuttingDown();
  }

  agentFor(tenant: string): Promise<Agent | undefined> {
    return this.options.agentFor(tenant || undefined);
  }

  /** Lets a turn in, or throws. Pass the ticket to `run` or to `dismiss`. */
  admit(scope: Scope, readmitted = false): Ticket {
    const ticket = { writer: `${this.#id}/${++this.#started}`, scope, readmitted, line: undefined, ready: undefined };
    this.#admission.enter(ticket);
    this.#keeper?.writers.add(ticket.writer);
    return ticket;
  }

  /** Does what must be done before a task names the ticket's writer. It throws if the agent's queue is full. */
  prepare(ticket: Ticket, agent: Agent, turn: AgentTurn): Promise<unknown> | undefined {
    if (this.#phase === "closed") throw shuttingDown();
    this.#admission.lineUp(ticket, agent);
    if (!this.#keeper || !agent.profile.rerun) return this.#keeper?.ensure();
    this.#saved.add(ticket);
    const saving = this.turnInputs.put(ticket.writer, turn.inputs(), { ttlMs: TURN_INPUTS_TTL_MS });
    return Promise.all([saving, this.#keeper.ensure()]);
  }

  /** `keepInputs` is for a turn that someone may still have to run again. */
  dismiss(ticket: Ticket, keepInputs = false): void {
    this.#admission.leave(ticket);
    this.#keeper?.writers.delete(ticket.writer);
    if (this.#saved.delete(ticket) && !keepInputs) this.turnInputs.delete(ticket.writer).catch(() => {});
    if (this.#admission.isIdle) this.#onIdle?.();
  }

  /** Starts a turn on a task whose head names the ticket's writer. `start` gives what the agent's handler returns. */
  run(setup: RunSetup, start: () => unknown): void {
    const run = new Run(this, setup);
    setup.turn.run = run;
    this.#runs.add(run);
    if (this.#phase === "closed") void run.abandon();
    void run.drive(start);
  }

  /** The run will write no more, whatever its agent goes on to do. */
  onOver(run: Run, ticket: Ticket, handedOver: boolean): void {
    this.#runs.delete(run);
    this.dismiss(ticket, handedOver);
  }

  /** Why this instance should be sent no calls now, if it should not. */
  async unreadiness(): Promise<string | undefined> {
    if (this.#phase !== "open") return "shutting down";
    let problem: string | undefined = "the store is out of reach";
    const answered = this.store.head(this.#id).then(() => {
      problem = undefined;
    });
    await within(STORE_PATIENCE_MS, answered);
    return problem;
  }

  /** Refuses new messages, gives running tasks `graceMs` to finish, fails or hands over the rest and ends all streams. */
  async close(graceMs: number): Promise<void> {
    this.#phase = "draining";
    const swept = this.#keeper?.stopSweeping();
    for (const run of this.#runs) if (run.isWaitingForCaller) void run.abandon();
    if (!this.#admission.isIdle) {
      const idle = new Promise<void>((resolve) => {
        this.#onIdle = resolve;
      });
      await within(graceMs, idle);
    }
    this.#phase = "closed";
    await within(STORE_PATIENCE_MS, Promise.all([swept, ...[...this.#runs].map((run) => run.abandon())]));
    // These cannot reach the store. Whoever can will find their tasks without a lease.
    for (const run of this.#runs) run.handOver();
    for (const follower of this.#followers) follower.end(shuttingDown());
    await Promise.all([this.#keeper && within(STORE_PATIENCE_MS, this.#keeper.resign()), this.#dispatcher?.close()]);
  }

  /** Tasks may be moving on unseen from here, so their readers are better off trying another instance. */
  #dismissReaders(): void {
    for (const follower of this.#followers) {
      const options = { retryAfterMs: 1000, metadata: { taskId: follower.id } };
      follower.end(new A2AError("UNAVAILABLE", "The task store is unavailable", options));
    }
  }
}
