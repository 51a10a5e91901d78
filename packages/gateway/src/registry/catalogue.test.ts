import fc from "fast-check";
import { expect, test } from "vitest";
import { cardAt } from "../../test/harness.js";
import { Catalogue } from "./catalogue.js";

const word = fc.constantFrom("ox", "oxen", "plan", "plane", "planet", "tree");
const name = fc.integer({ min: 0, max: 12 }).map((number) => `n${number}`);
const entry = fc.record({ words: fc.array(word, { maxLength: 3 }), tags: fc.array(word, { maxLength: 2 }) });

test("after any changes, a search gives what looking at every entry would", () => {
  const changes = fc.array(fc.tuple(name, fc.option(entry)), { maxLength: 40, size: "max" });
  const property = fc.property(changes, entry, fc.option(name, { nil: undefined }), (steps, wanted, after) => {
    const catalogue = new Catalogue(() => {});
    const model = new Map();
    for (const [key, value] of steps) {
      model.set(key, value);
      const skills = [{ id: "s", name: "s", description: value?.words.join(" "), tags: value?.tags }];
      if (value) catalogue.set({ name: key, owner: "ada", card: cardAt("http://unused.invalid", { skills }) });
      else catalogue.delete(key);
    }
    const has = ({ words, tags }, start) =>
      [...words, ...tags].some((each) => (start.length < 3 ? each === start : each.startsWith(start)));
    const expected = [...model]
      .filter(([key, value]) => value && key > (after ?? "") && wanted.tags.every((tag) => value.tags.includes(tag)))
      .filter(([, value]) => wanted.words.every((start) => has(value, start)))
      .map(([key]) => key);
    const filters = [{ q: wanted.words.join(" "), tag: wanted.tags }];
    const found = catalogue.search({ filters, after, limit: 4, accept: () => true });
    expect(found.map((each) => each.name)).toEqual(expected.sort().slice(0, 4));
    expect(catalogue.ownedBy("ada")).toBe([...model.values()].filter(Boolean).length);
  });
  fc.assert(property, { seed: 9, numRuns: 300 });
});
