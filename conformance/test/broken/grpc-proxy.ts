// Passes unary gRPC calls on as bytes, and lets a fault edit how each ends.
import { once } from "node:events";
import { connect, createServer } from "node:http2";
import { buffer } from "node:stream/consumers";

export async function grpcProxy(upstreamAddress, edit) {
  const upstream = connect(`http://${upstreamAddress}`).on("error", () => {});
  const server = createServer().on("stream", async (stream, headers) => {
    stream.on("error", () => {});
    const request = await buffer(stream);
    const call = upstream.request({ ...headers }).end(request);
    const [received] = await once(call, "response");
    call.resume();
    // Every call made through it is an error, which has its status in the headers.
    const outcome = { ...received };
    edit(outcome, { path: headers[":path"], request });
    stream.respond(outcome, { endStream: true });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    address: `127.0.0.1:${server.address().port}`,
    close() {
      server.close();
      upstream.destroy();
    },
  };
}
