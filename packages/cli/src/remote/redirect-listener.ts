// Where a browser returns to after an OAuth sign-in (RFC 8252, section 7.3).
import { createServer } from "node:http";
import type { OAuthOptions } from "@a2a-es/client/auth";
import { listenOnLoopback, openBrowser } from "../loopback.js";
import { say } from "../output/diagnostics.js";

export type RedirectListener = NonNullable<OAuthOptions["authorize"]> & { close(): void };

export async function listenForRedirect(port: number, signal: AbortSignal): Promise<RedirectListener> {
  const server = createServer();
  const redirectUri = `${await listenOnLoopback(server, port)}/callback`;

  function visit(url: URL): Promise<URL> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      signal.addEventListener("abort", () => reject(signal.reason));
      server.on("request", (request, response) => {
        const returned = new URL(redirectUri);
        returned.search = request.url?.replace(/^[^?]*/, "") ?? "";
        const isOurs = returned.searchParams.get("state") === url.searchParams.get("state");
        response.writeHead(isOurs ? 200 : 404, { "content-type": "text/plain" });
        if (isOurs) response.end("You can close this tab, and go back to the terminal.", () => resolve(returned));
        else response.end();
      });
      say("note", `To sign in, open ${url.href}`);
      void openBrowser(url.href);
    });
  }

  return { redirectUri, visit, close: () => server.close().closeAllConnections() };
}
