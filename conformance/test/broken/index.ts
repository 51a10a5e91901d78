import { acrossFaults } from "./across-faults.js";
import { cardFaults } from "./card-faults.js";
import { protocolFaults } from "./protocol-faults.js";
import { streamFaults } from "./stream-faults.js";
import { taskFaults } from "./task-faults.js";

/** By the id of the check that must catch it. Some keep state, so each serves one run. */
export const FAULTS = { ...cardFaults, ...taskFaults, ...streamFaults, ...protocolFaults, ...acrossFaults };
