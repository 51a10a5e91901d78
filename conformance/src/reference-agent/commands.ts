// What the reference agent does, by the first text part of a message.
import { setTimeout as sleep } from "node:timers/promises";
import {
  artifact,
  authRequired,
  data,
  inputRequired,
  type Output,
  type Outputs,
  reject,
  type Turn,
} from "@a2a-es/server";

export function firstText({ message }: Turn): string {
  return message.parts.find((part) => part.text !== undefined)?.text ?? "";
}

export async function* outputs(...all: Output[]): Outputs {
  for (const each of all) yield each;
}

export function command(turn: Turn): Outputs | string {
  const { message, principal, tenant } = turn;
  // The answer to a question is echoed, whatever it says.
  const text = turn.task ? "" : firstText(turn);
  const [, count, pause = 0] = /^chunks (\d+)(?: (\d+))?$/.exec(text) ?? [];
  if (count) return chunks(Number(count), Number(pause), turn);
  const [, duration] = /^sleep (\d+)$/.exec(text) ?? [];
  if (duration) return slowEcho(Number(duration), turn);
  if (text.startsWith("throw ")) return failing(text.slice("throw ".length));
  switch (text) {
    case "ask":
      return outputs(inputRequired("What should I echo?"));
    case "authorize":
      return outputs(authRequired("Authorize me, then send any message to go on"));
    case "reply":
      return "This is a direct reply";
    case "reject":
      return outputs(reject("This request is rejected, as it asked to be"));
    case "whoami":
      return outputs(data({ principal: principal?.id ?? null, tenant: tenant ?? null }));
    default:
      return outputs(message.parts);
  }
}

async function* chunks(count: number, pause: number, turn: Turn): Outputs {
  const artifactId = crypto.randomUUID();
  for (let index = 0; index < count; index++) {
    if (index > 0 && pause > 0) await sleep(pause, undefined, { signal: turn.signal });
    yield artifact(`${index} `, { artifactId, append: index > 0, lastChunk: index === count - 1 });
  }
}

/** Ignores its signal on purpose, to show that a cancel does not depend on the agent. */
async function* slowEcho(duration: number, { message }: Turn): Outputs {
  await sleep(duration, undefined, { ref: false });
  yield message.parts;
}

function failing(message: string): Outputs {
  return { [Symbol.asyncIterator]: () => ({ next: () => Promise.reject(new Error(message)) }) };
}
