import { Command } from "commander";
import { addAgentOptions } from "./shared.js";

const get = new Command("get")
  .description("show an agent's card, and whether its signature holds")
  .argument("[ref]", "the agent, in place of --agent-card")
  .option("--validate", "check the card against the specification, and fail if it breaks a rule")
  .option("--extended", "get the card that authenticated callers see")
  .option("--jwks <file or url>", "the public keys to verify signatures with")
  .action(async (ref, flags) => (await import("../actions/card-get.js")).getCard(ref, flags));

const sign = new Command("sign")
  .description("print a card with your signature, in place of any that it has")
  .argument("<file>", "the card")
  .requiredOption("--key <file>", "the private key, in PEM or as a JWK")
  .option("--kid <id>", "the key's id (default: the JWK's, or its thumbprint)")
  .option("--jku <url>", "where the public key is published, as a JWK set")
  .option("--jwks-out <file>", "also write the public key to this new file, as a JWK set")
  .action(async (file, flags) => (await import("../actions/card-sign.js")).signCardFile(file, flags));

export const card = new Command("card")
  .description("show, check and sign Agent Cards")
  .addCommand(addAgentOptions(get))
  .addCommand(sign);
