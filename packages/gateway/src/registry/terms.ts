// What an agent can be found by.
import { essenceOf } from "@a2a-es/core/binding";
import type { Filter } from "./api.js";
import type { Entry } from "./entry.js";

/** Scripts that put no spaces between words are searched a character at a time. */
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/gu;

/** Without case or accents. */
export function wordsIn(text: string): string[] {
  const plain = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
  return (
    plain
      .replace(UNSPACED, " $& ")
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  );
}

export function wordsOf({ name, card }: Entry): Set<string> {
  const ofSkills = card.skills.flatMap((skill) => [
    skill.id,
    skill.name,
    skill.description,
    skill.tags,
    skill.examples,
  ]);
  const text = [name, card.name, card.description, card.provider?.organization, ...ofSkills].flat().join(" ");
  // WeatherBot is found as itself, and by either half.
  const halves = text.match(/\p{Lu}\p{Ll}+/gu) ?? [];
  return new Set(wordsIn(`${text} ${halves.join(" ")}`));
}

const label = (field: keyof Filter, value: string): string => `${field}:${value.toLowerCase()}`;

/** Some cards in the field list a bare `text`. */
function mediaRange(mode: string): string {
  const essence = essenceOf(mode);
  return essence.includes("/") ? essence : `${essence}/*`;
}

export function labelsOf({ card }: Entry): Set<string> {
  const { skills, capabilities } = card;
  const flags = (["streaming", "pushNotifications"] as const).filter((flag) => capabilities[flag]);
  const values = {
    tag: skills.flatMap(({ tags }) => tags),
    skill: skills.flatMap(({ id, name }) => [id, name]),
    capability: [...flags, ...(capabilities.extensions ?? []).flatMap(({ uri }) => uri ?? [])],
    inputMode: [...card.defaultInputModes, ...skills.flatMap(({ inputModes }) => inputModes ?? [])].flatMap(asOffered),
    outputMode: [...card.defaultOutputModes, ...skills.flatMap(({ outputModes }) => outputModes ?? [])].flatMap(
      asOffered,
    ),
  };
  return new Set(LABELLED.flatMap((field) => values[field].map((value) => label(field, value))));
}

/** The bare family stands for "some type of it", which a search for `image/*` asks. */
function asOffered(mode: string): string[] {
  const range = mediaRange(mode);
  return [range, range.split("/")[0] as string];
}

function asWanted(mode: string): string[] {
  const range = mediaRange(mode);
  const [family, subtype] = range.split("/");
  return subtype === "*" ? [family as string, "*/*"] : [range, `${family}/*`, "*/*"];
}

export const LABELLED = ["tag", "skill", "capability", "inputMode", "outputMode"] as const;

/** One list for each condition. An agent needs one label of every list. */
export function labelsWanted(filter: Filter): string[][] {
  return LABELLED.flatMap((field) => {
    const isMode = field === "inputMode" || field === "outputMode";
    const values = [filter[field] ?? []].flat().filter((value) => !isMode || value !== "*/*");
    return values.map((value) => (isMode ? asWanted(value) : [value]).map((each) => label(field, each)));
  });
}
