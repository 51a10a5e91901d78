// A page on this machine, for the user's own browser.
import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { CliError, messageOf } from "./errors.js";

/** Gives the server's origin. */
export async function listenOnLoopback(server: Server, port: number): Promise<string> {
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error) => {
    throw new CliError("INTERNAL", `Cannot listen on port ${port}: ${messageOf(error)}`, "Choose another port");
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Only at a terminal, where there is someone to look. The caller prints the address too, so a failure costs nothing. */
export async function openBrowser(url: string): Promise<void> {
  if (!process.stdout.isTTY || !/^https?:/.test(url)) return;
  const { default: open } = await import("open");
  await open(url).then(
    (browser) => browser.on("error", () => {}),
    () => {},
  );
}
