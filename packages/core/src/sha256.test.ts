import { expect, test } from "vitest";
import * as node from "./node/sha256.js";
import * as web from "./sha256.js";

test("both platforms hash alike, so that what one signs or stores the other accepts", async () => {
  for (const text of ["", "plain", "żółć 🐢", "\ud800"]) {
    expect(await web.sha256(text)).toBe(await node.sha256(text));
    expect(await web.sha256(new TextEncoder().encode(text))).toBe(await node.sha256(text));
    expect(await web.hmacSha256("sécret", text)).toBe(await node.hmacSha256("sécret", text));
  }
  expect(await node.sha256("")).toBe("47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=");
});
