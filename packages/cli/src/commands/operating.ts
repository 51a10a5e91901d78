import { conformance } from "./conformance.js";
import { gateway } from "./gateway.js";
import { registry } from "./registry.js";
import { serve } from "./serve.js";
import { token } from "./token.js";

/** The commands for those who run agents, as opposed to those who call them. */
export const operating = [serve, gateway, registry, conformance, token];
