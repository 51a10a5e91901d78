import { agent } from "@a2a-es/server";

export const agents = {
  hello: agent({ name: "Hello", description: "Greets you" }, ({ text }) => `Hello, ${text}`),

  palindrome: agent({ name: "Palindrome", description: "Says whether a text reads the same backwards" }, ({ text }) => {
    const letters = text.toLowerCase().match(/[\p{L}\p{N}]/gu) ?? [];
    return letters.join("") === letters.toReversed().join("") ? "That is a palindrome" : "That is no palindrome";
  }),

  reverse: agent({ name: "Reverse", description: "Reverses the order of words" }, ({ text }) =>
    text.split(/\s+/).reverse().join(" "),
  ),
};
