// Who may start a delivery, so that origins which hang cannot keep others waiting.
import type { ClaimOptions } from "../store/webhook-store.js";

/** A delivery has its place for this long. After that it may only finish the request that it has begun. */
export const TURN_MS = 1000;

export type Offer = Omit<ClaimOptions, "holdMs">;

interface PlacesSetup {
  total: number;
  perOrigin: number;
  /** Called whenever there is new room. */
  onRoom(): void;
}

/**
 * Any origin may have its share until half as many deliveries are under way as there are places. Beyond that, only an
 * origin that has just acknowledged may: any other has one request to prove itself with. The last eighth of the places
 * is kept for those first requests, as origins that have been answering can all begin to hang at once.
 */
export class Places {
  readonly #setup: PlacesSetup;
  readonly #byOrigin = new Map<string, number>();
  /** When each origin last acknowledged, for those that did so within a turn. */
  readonly #proven = new Map<string, number>();
  #underWay = 0;
  /** The deliveries under way whose turn is not over. */
  #taken = 0;

  constructor(setup: PlacesSetup) {
    this.#setup = setup;
  }

  /** Gives the function to call when the delivery has ended. */
  take(origin: string): (acknowledged: boolean) => void {
    let hasPlace = true;
    const vacate = (): void => {
      if (hasPlace) this.#taken--;
      hasPlace = false;
      this.#setup.onRoom();
    };
    const turn = setTimeout(vacate, TURN_MS);
    this.#taken++;
    this.#count(origin, 1);
    return (acknowledged) => {
      clearTimeout(turn);
      this.#count(origin, -1);
      if (acknowledged) this.#proven.set(origin, performance.now());
      vacate();
    };
  }

  /** What may be claimed now. Each offer allows for the places that were taken after the one before it. */
  *offers(): Generator<Offer> {
    const { total, perOrigin } = this.#setup;
    const lately = performance.now() - TURN_MS;
    for (const [origin, time] of this.#proven) if (time < lately) this.#proven.delete(origin);
    // The quiet origins go first, so that one with little room left does not make every claim small.
    const half = Math.ceil(perOrigin / 2);
    const anyBusy = [...this.#byOrigin.values()].some((count) => count >= half && count < perOrigin);
    for (const below of anyBusy ? [half, perOrigin] : [half]) {
      const offer = this.#openRoom > 0 ? this.#offerToAll(below) : this.#offerToProven(below);
      if (offer.limit > 0) yield offer;
    }
    if (this.#openRoom <= 0 && this.#taken < total) yield { limit: 1, except: [...this.#byOrigin.keys()] };
  }

  get #openRoom(): number {
    return Math.ceil(this.#setup.total / 2) - this.#underWay;
  }

  #offerToAll(below: number): Offer {
    const origins = [...this.#byOrigin.keys()];
    const quiet = origins.filter((origin) => this.#countOf(origin) < below);
    const except = origins.filter((origin) => this.#countOf(origin) >= below);
    return { limit: this.#limit(this.#openRoom, quiet), except };
  }

  #offerToProven(below: number): Offer {
    const only = [...this.#proven.keys()].filter((origin) => this.#countOf(origin) < below);
    const room = Math.ceil((this.#setup.total * 7) / 8) - this.#taken;
    return { limit: only.length > 0 ? this.#limit(room, only) : 0, except: [], only };
  }

  /** A whole claim may turn out to be for the fullest of its origins. */
  #limit(room: number, origins: string[]): number {
    const fullest = origins.reduce((most, origin) => Math.max(most, this.#countOf(origin)), 0);
    return Math.min(room, this.#setup.perOrigin - fullest);
  }

  #countOf(origin: string): number {
    return this.#byOrigin.get(origin) ?? 0;
  }

  #count(origin: string, step: 1 | -1): void {
    const count = this.#countOf(origin) + step;
    if (count > 0) this.#byOrigin.set(origin, count);
    else this.#byOrigin.delete(origin);
    this.#underWay += step;
  }
}
