import { once } from "node:events";
import http2 from "node:http2";
import { Client } from "@grpc/grpc-js";
import { expect, onTestFinished, test } from "vitest";
import { certificate } from "../../test/certificate.js";
import { GrpcTls } from "./tls.js";

/** What a server whose certificate is for 127.0.0.1 is told its name is, and how a call to it then ends. */
async function callAs(host, settings) {
  let name = "no handshake";
  const server = http2.createSecureServer(certificate());
  server.on("stream", (stream) => {
    name = stream.session.socket.servername;
    stream.respond(
      { "content-type": "application/grpc", "grpc-status": "5", "grpc-message": "Here" },
      { endStream: true },
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const client = new Client(`127.0.0.1:${port}`, new GrpcTls(`https://${host}:${port}`, settings), {
    "grpc.enable_http_proxy": 0,
  });
  onTestFinished(() => {
    client.close();
    server.close();
  });
  const { details } = await new Promise((end) => client.makeUnaryRequest("/a/b", Buffer.from, Buffer.from, "", end));
  return [name, details];
}

test.each([
  ["127.0.0.1", { ca: certificate().cert }, false, "Here"],
  ["127.0.0.1", {}, "no handshake", "self-signed"],
  ["localhost", { ca: certificate().cert }, "no handshake", "does not match"],
  ["localhost", { rejectUnauthorized: false }, "localhost", "Here"],
])("gRPC over TLS names a host but no address, and checks either: %s, %#", async (host, settings, name, outcome) => {
  expect(await callAs(host, settings)).toEqual([name, expect.stringContaining(outcome)]);
});
