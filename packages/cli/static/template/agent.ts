import { agent, inputRequired, progress } from "@a2a-es/server";

const profile = {
  name: "Word counter",
  description: "Counts the words in a text",
  inputModes: ["text/plain"],
  outputModes: ["text/plain"],
  skills: [{ id: "count", name: "Count words", examples: ["How many words is this?"] }],
};

// Each message runs this function. What it yields is streamed to the caller, and returning completes the task.
export default agent(profile, async function* ({ text }) {
  const words = text.split(/\s+/).filter(Boolean);
  // This pauses the task. The answer runs the function again.
  if (words.length === 0) return inputRequired("Which text should I count?");

  yield progress("Counting");
  yield `Words: ${words.length}`;
});
