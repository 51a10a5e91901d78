// The agent that serves as demo, test fixture and benchmark subject. It uses the public API alone.
import { agent, type Turn } from "@a2a-es/server";
import { command } from "./commands.js";
import { scripted } from "./scripted.js";

const MEDIA_TYPES = ["text/*", "image/*", "application/json", "application/pdf", "application/octet-stream"];

const echo = {
  id: "echo",
  name: "Echo",
  description: "Returns the parts of a message, or acts on a command in its first text part",
  tags: ["echo", "test"],
  examples: ["hello", "chunks 5 200", "sleep 1000", "ask", "authorize", "reply", "reject", "throw oops", "whoami"],
};

const whoami = {
  id: "whoami",
  name: "Who am I",
  description: "Reports the caller's principal and tenant",
  tags: ["auth"],
};

export const referenceAgent = agent(
  {
    name: "a2a-es reference agent",
    description: "Echoes what it is sent, and shows each feature of the protocol on request",
    inputModes: ["text/plain", ...MEDIA_TYPES],
    outputModes: ["text/plain", ...MEDIA_TYPES],
    skills: [echo],
    extendedCard: { skills: [echo, whoami] },
  },
  (turn: Turn) => scripted(turn) ?? command(turn),
);
