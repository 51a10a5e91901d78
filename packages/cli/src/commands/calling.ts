import { auth, config } from "./account.js";
import { card } from "./card.js";
import { chat, send } from "./send.js";
import { task } from "./task.js";

/** The commands for those who call agents. */
export const calling = [card, send, chat, task, auth, config];
