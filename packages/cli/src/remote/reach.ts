// Finds an agent, and says in the command line's terms why it could not.
import { type Client, type ConnectOptions, connect, type FoundCard, findCard } from "@a2a-es/client";
import { A2AError } from "@a2a-es/core";
import type { ConnectionFlags } from "../commands/shared.js";
import { CliError } from "../errors.js";
import { sourceOf } from "./reference.js";

export function fetchCard(flags: ConnectionFlags, options: ConnectOptions): Promise<FoundCard> {
  return discover(findCard, flags, options);
}

export function openClient(flags: ConnectionFlags, options: ConnectOptions): Promise<Client> {
  return discover(connect, flags, options);
}

async function discover<Found>(
  find: (source: string, options: ConnectOptions) => Promise<Found>,
  flags: ConnectionFlags,
  options: ConnectOptions,
): Promise<Found> {
  const seen = { json: false, card: false };
  const watched: ConnectOptions = {
    ...options,
    verify() {
      seen.card = true;
    },
    wrapHttp(http) {
      const send = options.wrapHttp?.(http) ?? http;
      return async (call) => {
        const reply = await send(call);
        if (reply.status === 200 && reply.header("content-type")?.includes("json")) seen.json = true;
        return reply;
      };
    },
  };
  try {
    return await find(sourceOf(flags), watched);
  } catch (error) {
    if (!(error instanceof A2AError) || seen.card) throw error;
    // A card is first asked for without the token, which goes only where it is wanted.
    // A gateway hides a restricted agent, and so cannot say that it wants one.
    const mayBeHidden = error.code === "INVALID_AGENT_RESPONSE" && /\/agents\/[^/]+\/?$/.test(sourceOf(flags));
    if (!(error.code === "UNAUTHENTICATED" || mayBeHidden) || !flags.bearer || options.headers?.authorization)
      throw cardError(error, seen.json);
    return discover(find, flags, {
      ...options,
      headers: { ...options.headers, authorization: `Bearer ${flags.bearer}` },
    });
  }
}

function cardError(error: A2AError, gotJson: boolean): Error {
  const { code, message, cause } = error;
  const invalid = new CliError("CARD_INVALID", message, "a2a-es card get --validate lists the card's problems");
  const missing = new CliError("CARD_NOT_FOUND", message, "Give -a the agent's URL, its card's URL, or a card file");
  if (code === "UNAVAILABLE") {
    const hint = /certificate/i.test(message)
      ? "If you trust the certificate's issuer, name it with --ca-cert"
      : "Check the address, its http:// or https://, and that the agent is running";
    return new CliError("UNREACHABLE", message, hint);
  }
  if (code === "INVALID_AGENT_RESPONSE") return gotJson ? invalid : missing;
  if (code !== "INVALID_PARAMS") return error;
  if (!cause) return new CliError("USAGE", message);
  return (cause as NodeJS.ErrnoException).syscall ? missing : invalid;
}
