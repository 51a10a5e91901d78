// Made-up cards for the registry's rows. As in real text, a few words are in most cards and most words are in few.
import type { AgentCard } from "@a2a-es/core";

const VOCABULARY = 20_000;

export function wordRanked(rank: number): string {
  return `${((rank * 7919) % 46_656).toString(36).padStart(3, "0")}word`;
}

export function cardNumber(number: number): AgentCard {
  let state = number + 1;
  const random = (): number => {
    state = (Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x9e3779b9) >>> 0;
    return state / 2 ** 32;
  };
  const word = (): string => wordRanked(Math.floor(VOCABULARY ** random()));
  const words = (count: number): string => Array.from({ length: count }, word).join(" ");
  const skill = (): AgentCard["skills"][number] => ({
    id: `skill-${Math.floor(random() * 2000)}`,
    name: words(2),
    description: words(8),
    tags: [number % 2 === 0 ? "even" : "odd", word()],
  });
  return {
    name: `${word()}-${number}`,
    description: `An agent for ${words(12)}`,
    version: "1.0.0",
    supportedInterfaces: [{ url: `https://${number}.invalid`, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
    capabilities: { streaming: number % 3 > 0 },
    defaultInputModes: number % 4 === 0 ? ["text/plain", "image/*"] : ["text/plain"],
    defaultOutputModes: ["text/plain"],
    skills: [skill(), skill()],
  };
}
