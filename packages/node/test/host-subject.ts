// The server that every host is tested with. It uses web APIs alone, as it also runs on Bun, Deno and workerd.
import { referenceAgent } from "@a2a-es/conformance/reference-agent";
import { agent, bearer, createServer, data, memoryStore } from "@a2a-es/server";

export const TOKENS = { first: "token-of-the-first-caller", second: "token-of-the-second-caller" };

/** Beside the reference agent it has the tenant `probe`, which tells what the server has noticed of its callers. */
export function hostSubject(publicUrl, options = {}) {
  const counts = { waiting: 0, watching: 0 };
  const store = memoryStore();
  const watch = store.watch.bind(store);
  const watchers = new Set();
  store.watch = (id, listener) => {
    const watcher = { id, stop: watch(id, listener) };
    watchers.add(watcher);
    return () => {
      watchers.delete(watcher);
      watcher.stop();
    };
  };

  const probe = agent({ name: "Probe", description: "Counts" }, async ({ text, signal }) => {
    if (text === "wait") {
      counts.waiting++;
      await new Promise((resolve) => signal.addEventListener("abort", resolve));
      counts.waiting--;
    }
    counts.watching = [...watchers].filter(({ id }) => id === text).length;
    return data(counts);
  });
  const tenants = { second: referenceAgent, probe };
  return createServer(referenceAgent, {
    store,
    publicUrl,
    auth: [bearer(TOKENS)],
    tenants,
    keepAliveMs: 1000,
    ...options,
  });
}
