import { once } from "node:events";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";

/** The start of the message that tells a client its server's process id. */
const BACKEND_KEY = Buffer.from("K\0\0\0\x0c");

/**
 * A proxy to a database, as a stand-in for a network. While it is `parted` it passes nothing on, and it waits `delayMs`
 * after each chunk. `forget` silences the open connections for good, as a NAT does with idle ones. With `asPooler` it gives
 * clients a process id of its own making, as PgBouncer does.
 */
export async function linkTo(location, { asPooler = false } = {}) {
  const target = new URL(location);
  const sockets = new Set<net.Socket>();
  const forgotten = new Set<net.Socket>();
  const link = { parted: false, delayMs: 0, url: "", forget };

  function forget() {
    for (const socket of sockets) forgotten.add(socket);
  }

  function pass(from, to) {
    const isSilent = () => link.parted || forgotten.has(from);
    sockets.add(from);
    from.on("data", (bytes) => {
      const key = asPooler ? bytes.indexOf(BACKEND_KEY) : -1;
      if (key >= 0) bytes.writeInt32BE(-1, key + BACKEND_KEY.length);
      if (!isSilent()) to.write(bytes);
      if (link.delayMs === 0) return;
      from.pause();
      sleep(link.delayMs).then(() => from.resume());
    });
    from.on("end", () => isSilent() || to.end());
    from.on("close", () => isSilent() || to.destroy()).on("error", () => {});
  }

  const server = net.createServer({ allowHalfOpen: true }, (near) => {
    const far = net.connect(Number(target.port), target.hostname);
    pass(near, far);
    pass(far, near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  link.url = location.replace(`:${target.port}`, `:${server.address().port}`);
  return link;
}
