export type { Failure, OrchestrationOptions, Success } from "./conductor.js";
export type { Member, Members } from "./members.js";
export {
  type ConsensusOptions,
  consensus,
  type FirstSuccessOptions,
  firstSuccess,
  type ParallelOptions,
  parallel,
  sequential,
} from "./patterns.js";
export { type Candidate, type SelectOptions, select } from "./select.js";
export { type AgentTool, asTools, type ToolInput, type ToolResult } from "./tools.js";
