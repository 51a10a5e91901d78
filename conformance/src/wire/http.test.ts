import { expect, test } from "vitest";
import { collect } from "../../../packages/node/test/harness.js";
import { documentsOf } from "./http.js";

test.each(["\n", "\r\n", "\r"])(
  "events whose lines end in %j are all read, wherever the stream is cut",
  async (end) => {
    const text = ["data: [1,", "data: 2]", "", ": note", "data:3", "", ""].join(end);
    for (let cut = 0; cut <= text.length; cut++) {
      const exchange = { documents: [], response: { headers: { "content-type": "text/event-stream" } } };
      expect(await collect(documentsOf(exchange, [text.slice(0, cut), "", text.slice(cut)]))).toEqual([[1, 2], 3]);
    }
  },
);
