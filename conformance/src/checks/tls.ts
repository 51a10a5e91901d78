// Encryption (sections 7.1 and 13.4).
import { once } from "node:events";
import type { ConnectionOptions } from "node:tls";
import { demand } from "../outcomes.js";
import type { Tester } from "../run/tester.js";
import { connectTls } from "../wire/tls.js";
import { check } from "./check.js";
import { appliesIf, json } from "./needs.js";
import { lookUp } from "./requests.js";

const encrypted = appliesIf(({ link }) => link.url.startsWith("https:"), "the interface is not encrypted");

/** The TLS version agreed on, or undefined when the handshake fails. */
async function handshake({ link, run: { settings } }: Tester, options: ConnectionOptions): Promise<string | undefined> {
  const ALPNProtocols = [link.binding === "grpc" ? "h2" : "http/1.1"];
  const socket = connectTls(link.url, { ...settings.tls, ...options, ALPNProtocols });
  socket.on("error", () => {});
  try {
    await once(socket, "secureConnect", { signal: AbortSignal.timeout(settings.timeoutMs) });
    return socket.getProtocol() ?? undefined;
  } catch {
    return undefined;
  } finally {
    socket.destroy();
  }
}

export const tlsChecks = [
  check("tls.encrypted", "The interface is encrypted", {
    rule: "encrypted",
    needs: [appliesIf(({ settings }) => settings.production, "binds production deployments only (--production)")],
    run: ({ link }) => demand(link.url.startsWith("https:"), "an https URL, or gRPC over TLS", link.url),
  }),
  check("tls.modern", "The interface offers TLS 1.3", {
    rule: "tls-modern",
    needs: [encrypted],
    run: async (t) => demand(await handshake(t, { minVersion: "TLSv1.3" }), "a TLS 1.3 handshake", "a refusal"),
  }),
  check("tls.no-legacy", "The interface refuses TLS 1.1 and older", {
    rule: "tls-legacy",
    needs: [encrypted],
    async run(t) {
      const agreed = await handshake(t, { minVersion: "TLSv1", maxVersion: "TLSv1.1", ciphers: "DEFAULT@SECLEVEL=0" });
      demand(!agreed, "a refusal", `a ${agreed} handshake`);
    },
  }),
  check("tls.hsts", "Responses carry Strict-Transport-Security", {
    rule: "hsts",
    on: json,
    needs: [encrypted],
    async run(t) {
      const header = (await lookUp(t)).exchange.response?.headers["strict-transport-security"];
      demand(header, "a Strict-Transport-Security header", header);
    },
  }),
];
