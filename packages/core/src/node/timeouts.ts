/** How long a client waits for a connection, before it tries the agent's next interface. */
export const CONNECT_TIMEOUT_MS = 10_000;

/** After this much silence a client's connection is probed, so that a stream from a vanished agent fails. */
export const TCP_KEEP_ALIVE_MS = 15_000;
