import { Readable } from "node:stream";
import { expect, test, vi } from "vitest";
import { webhookReceiver } from "./receiver.js";

test("a request whose body a parser has taken is answered, and rejects nothing", async () => {
  const request = Object.assign(Readable.from([Buffer.from("{}")]), { method: "POST", headers: {} });
  await request.toArray();
  const writeHead = vi.fn(() => ({ end() {} }));
  await webhookReceiver().listener(request, { writeHead });
  expect(writeHead).toHaveBeenCalledExactlyOnceWith(500, expect.anything());
});
