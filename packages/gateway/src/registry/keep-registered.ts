import { A2AError, type Logger } from "@a2a-es/core";
import { repeat } from "../repeat.js";
import type { Registration } from "./api.js";
import type { RegistryClient } from "./client.js";

const RETRY_MS = 1000;
/** A change of the registry's own timeout is learned this soon. */
const LONGEST_PAUSE_MS = 30_000;

export interface KeptRegistration {
  /** Ends the heartbeats. With `remove`, it also gives up the name, and with it the way to the agent's tasks. */
  stop(options?: { remove?: boolean }): Promise<void>;
}

/**
 * Registers an agent, sends its heartbeats, and registers it again whenever the registry has lost it. It rejects if the
 * first attempt is refused. A registry that is down or busy is tried until it answers.
 *
 * ```ts
 * const { url } = await serve(translator, { store });
 * await keepRegistered(registryClient(gateway, { headers }), { name: "translator", url });
 * ```
 */
export async function keepRegistered(
  registry: RegistryClient,
  registration: Registration,
  { logger = console }: { logger?: Logger } = {},
): Promise<KeptRegistration> {
  const stopped = new AbortController();
  let name: string | undefined;
  let inTrouble = false;

  /** Gives the pause before the next time. */
  async function renew(): Promise<number> {
    const beat = name && (await registry.heartbeat(name).catch(unlessLost));
    let timeoutMs = beat ? beat.heartbeatTimeoutMs : undefined;
    if (!beat) {
      const agent = await registry.register(registration);
      name = agent.name;
      timeoutMs = agent.registration?.heartbeatTimeoutMs;
    }
    inTrouble = false;
    // Two heartbeats in a row may go missing.
    return Math.min((timeoutMs ?? Number.POSITIVE_INFINITY) / 3, LONGEST_PAUSE_MS);
  }

  function report(error: unknown): number {
    if (!inTrouble) logger.warn("The agent could not be kept registered; trying again", { error: String(error) });
    inTrouble = true;
    return RETRY_MS;
  }

  let latest = renew().catch((error) => {
    if (error instanceof A2AError && (error.code === "UNAVAILABLE" || error.retryAfterMs !== undefined))
      return report(error);
    throw error;
  });
  const step = (): Promise<number> => {
    latest = renew().catch(report);
    return latest;
  };
  repeat(step, await latest, stopped.signal);
  return {
    async stop({ remove = false } = {}) {
      stopped.abort();
      await latest;
      if (remove && name) await registry.remove(name).catch(unlessLost);
    },
  };
}

function unlessLost(error: unknown): undefined {
  if (error instanceof A2AError && error.code === "METHOD_NOT_FOUND") return undefined;
  throw error;
}
