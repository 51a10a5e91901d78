// The `ai` package's mock model, so that the example needs no account.
import { simulateReadableStream } from "ai";
import { MockLanguageModelV3 } from "ai/test";

type Stream = Awaited<ReturnType<MockLanguageModelV3["doStream"]>>["stream"];
type StreamPart = Stream extends ReadableStream<infer Part> ? Part : never;

export function finish(reason: "stop" | "length"): StreamPart {
  const inputTokens = { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 };
  const outputTokens = { total: 1, text: 1, reasoning: 0 };
  return { type: "finish", finishReason: { unified: reason, raw: reason }, usage: { inputTokens, outputTokens } };
}

/** Says `text` a word at a time, and then `last`. */
export function mockModel(text: string, last = finish("stop")): MockLanguageModelV3 {
  const words = text.split(/(?<= )/).map((delta): StreamPart => ({ type: "text-delta", id: "answer", delta }));
  const chunks: StreamPart[] = [{ type: "text-start", id: "answer" }, ...words, last];
  return new MockLanguageModelV3({
    doStream: async () => ({ stream: simulateReadableStream({ chunks, chunkDelayInMs: 10 }) }),
  });
}
