import { type Agent, agent, fail } from "@a2a-es/server";
import { type LanguageModel, streamText } from "ai";

/** Streams a model's answer as one text artifact. Any model of the `ai` package fits. */
export function llmAgent(model: LanguageModel): Agent {
  const profile = { name: "Assistant", description: "Answers questions", inputModes: ["text/plain"] };
  return agent(profile, async function* ({ text, signal }) {
    // Canceling the task aborts the signal, which stops the model's call. Errors are thrown below, not printed.
    const answer = streamText({ model, prompt: text, abortSignal: signal, onError() {} });
    // `textStream` would end quietly on an error, and half an answer would pass for a completed task.
    for await (const part of answer.fullStream) {
      if (part.type === "text-delta") yield part.text;
      if (part.type === "error") throw part.error;
      if (part.type === "finish" && part.finishReason !== "stop") {
        return fail(`The answer was cut short (${part.finishReason})`);
      }
    }
  });
}
