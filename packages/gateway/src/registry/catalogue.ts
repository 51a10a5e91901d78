// All agents, in memory and indexed for search.
import { countWhile } from "@a2a-es/server/proxy";
import type { Selector } from "../options.js";
import type { Entry } from "./entry.js";
import { labelsOf, labelsWanted, wordsIn, wordsOf } from "./terms.js";

/** A shorter word is looked for whole. */
const STEM = 3;

/** Entries by number. Numbers are reused, so that they stay dense enough to index an array. */
type Posting = Set<number>;

export interface Query {
  filters: readonly Selector[];
  /** Only names that follow this one. */
  after?: string;
  limit: number;
  accept(entry: Entry): boolean;
}

export class Catalogue {
  readonly #numbers = new Map<string, number>();
  readonly #entries: (Entry | undefined)[] = [];
  readonly #unused: number[] = [];
  readonly #byName: number[] = [];
  readonly #labels = new Map<string, Posting>();
  /** Words by their stems, so that those with a given beginning are found without looking at the rest. */
  readonly #stems = new Map<string, Map<string, Posting>>();
  readonly #owned = new Map<string, Posting>();

  constructor(private readonly onChange: (name: string) => void) {}

  get(name: string): Entry | undefined {
    return this.#entries[this.#numbers.get(name) ?? -1];
  }

  entries(): Entry[] {
    return this.#entries.filter((entry) => entry !== undefined);
  }

  ownedBy(owner: string): number {
    return this.#owned.get(owner)?.size ?? 0;
  }

  set(entry: Entry): void {
    this.delete(entry.name);
    const number = this.#unused.pop() ?? this.#entries.length;
    this.#byName.splice(this.#placeAfter(entry.name), 0, number);
    this.#entries[number] = entry;
    this.#numbers.set(entry.name, number);
    post(this.#owned, entry.owner, number);
    for (const label of labelsOf(entry)) post(this.#labels, label, number);
    for (const word of wordsOf(entry)) {
      const words = this.#stems.get(stemOf(word)) ?? new Map();
      this.#stems.set(stemOf(word), words);
      post(words, word, number);
    }
    this.onChange(entry.name);
  }

  delete(name: string): void {
    const entry = this.get(name);
    if (!entry) return;
    const [number] = this.#byName.splice(this.#placeAfter(name) - 1, 1) as [number];
    this.#entries[number] = undefined;
    this.#unused.push(number);
    this.#numbers.delete(name);
    unpost(this.#owned, entry.owner, number);
    for (const label of labelsOf(entry)) unpost(this.#labels, label, number);
    for (const word of wordsOf(entry)) {
      const words = this.#stems.get(stemOf(word)) as Map<string, Posting>;
      unpost(words, word, number);
      if (words.size === 0) this.#stems.delete(stemOf(word));
    }
    this.onChange(name);
  }

  /** The first entries, by name, that meet every filter. */
  search({ filters, after, limit, accept }: Query): Entry[] {
    const conditions = filters.flatMap((filter) => this.#conditionsOf(filter));
    if (conditions.some((postings) => postings.length === 0)) return [];
    const met = this.#countMet(conditions);
    const found: Entry[] = [];
    const order = this.#byName;
    for (let place = after ? this.#placeAfter(after) : 0; place < order.length && found.length < limit; place++) {
      const number = order[place] as number;
      if (met && met[number] !== conditions.length) continue;
      const entry = this.#entries[number] as Entry;
      if (accept(entry)) found.push(entry);
    }
    return found;
  }

  /** For each entry, how many conditions in a row it meets. Counting needs no lookups, which is what makes it quick. */
  #countMet(conditions: Posting[][]): Uint16Array | undefined {
    if (conditions.length === 0) return undefined;
    const met = new Uint16Array(this.#entries.length);
    for (const [index, postings] of conditions.entries()) {
      for (const posting of postings) for (const number of posting) if (met[number] === index) met[number] = index + 1;
    }
    return met;
  }

  /** A condition is met by an entry that is in any of its postings. */
  #conditionsOf(filter: Selector): Posting[][] {
    const words = new Set(wordsIn(filter.q ?? ""));
    // Punctuation alone is in no card, and must not pass for an empty search.
    if (words.size === 0 && filter.q?.trim()) return [[]];
    const byLabel = labelsWanted(filter).map((labels) => labels.flatMap((label) => this.#labels.get(label) ?? []));
    const byName = filter.names ? [[new Set(filter.names.flatMap((name) => this.#numbers.get(name) ?? []))]] : [];
    return [...byName, ...byLabel, ...[...words].map((word) => this.#beginningWith(word))];
  }

  #beginningWith(start: string): Posting[] {
    const postings: Posting[] = [];
    for (const [word, posting] of this.#stems.get(stemOf(start)) ?? []) {
      if (word.startsWith(start)) postings.push(posting);
    }
    return postings;
  }

  #placeAfter(name: string): number {
    return countWhile(this.#byName, (number) => (this.#entries[number] as Entry).name <= name);
  }
}

function stemOf(word: string): string {
  return word.slice(0, STEM);
}

function post(index: Map<string, Posting>, term: string, number: number): void {
  const posting = index.get(term);
  if (posting) posting.add(number);
  else index.set(term, new Set([number]));
}

function unpost(index: Map<string, Posting>, term: string, number: number): void {
  const posting = index.get(term);
  if (posting?.delete(number) && posting.size === 0) index.delete(term);
}
