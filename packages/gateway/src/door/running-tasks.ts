// The quota on running tasks, for tasks that run elsewhere. Each instance counts those that it has passed on.
import { A2AError, isSettled } from "@a2a-es/core";
import type { Quotas } from "@a2a-es/server";
import { concurrently } from "../concurrently.js";
import type { Visit } from "./backstage.js";
import type { Stub } from "./ledger.js";
import { latestOfAll } from "./listing.js";

const RETRY_MS = 1000;

interface Place {
  owner: string;
  /** Set when the call has ended and its task runs on. */
  stub?: Stub;
}

/** One door's places. */
interface Room {
  places: Set<Place>;
  byOwner: Map<string, number>;
  recount?: Promise<unknown>;
  recountedAt: number;
}

export class RunningTasks {
  readonly #rooms = new Map<string, Room>();

  constructor(private readonly quotas: Quotas) {}

  /** Takes a place or throws. The function is for when the call has ended, with the task as it then was. */
  async admit(visit: Visit): Promise<(stub: Stub | undefined) => void> {
    const { tenant, owner } = visit.scope;
    const room = this.#rooms.get(tenant) ?? { places: new Set(), byOwner: new Map(), recountedAt: 0 };
    this.#rooms.set(tenant, room);
    if (this.#excess(room, owner)) await recount(room, visit);
    const excess = this.#excess(room, owner);
    if (excess) throw new A2AError("RESOURCE_EXHAUSTED", `${excess} tasks running at once`, { retryAfterMs: RETRY_MS });

    const place: Place = { owner };
    room.places.add(place);
    room.byOwner.set(owner, (room.byOwner.get(owner) ?? 0) + 1);
    return (stub) => {
      if (stub && !isSettled(stub.task.status.state)) place.stub = stub;
      else leave(room, place);
    };
  }

  #excess({ places, byOwner }: Room, owner: string): string | undefined {
    const [ofCaller, ofAgent] = [this.quotas.principal?.runningTasks, this.quotas.tenant?.runningTasks];
    if (ofCaller !== undefined && (byOwner.get(owner) ?? 0) >= ofCaller) return `A caller may have at most ${ofCaller}`;
    return ofAgent !== undefined && places.size >= ofAgent ? `This agent may have at most ${ofAgent}` : undefined;
  }
}

/** Nothing tells the gateway when a task that nobody watches has ended, so it asks once a place is needed. */
function recount(room: Room, visit: Visit): Promise<unknown> | undefined {
  if (room.recount || Date.now() - room.recountedAt < RETRY_MS) return room.recount;
  const ask = async (place: Place): Promise<void> => {
    const { extensions } = visit.context;
    const context = { extensions, signal: AbortSignal.timeout(5 * RETRY_MS) };
    const asOwner = { ...visit, scope: { ...visit.scope, owner: place.owner }, context };
    const [task] = await latestOfAll(asOwner, [place.stub as Stub], 0).catch(() => []);
    // A task that cannot be asked about must not hold its place for ever.
    if (!task || task.metadata?.stale || isSettled(task.status.state)) leave(room, place);
  };
  const unwatched = [...room.places].filter(({ stub }) => stub);
  room.recount = concurrently(unwatched, ask).finally(() => {
    room.recount = undefined;
    room.recountedAt = Date.now();
  });
  return room.recount;
}

function leave({ places, byOwner }: Room, place: Place): void {
  places.delete(place);
  const left = (byOwner.get(place.owner) ?? 0) - 1;
  if (left > 0) byOwner.set(place.owner, left);
  else byOwner.delete(place.owner);
}
