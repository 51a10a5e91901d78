export { referenceAgent } from "./reference-agent/index.js";
