// Holds each call to what the agent's card declares (section 3.3.4).
import {
  A2AError,
  type AgentCard,
  type CallContext,
  type OperationName,
  type Part,
  type SendMessageRequest,
} from "@a2a-es/core";
import { essenceOf, type Operation, quoted } from "@a2a-es/core/binding";

/** The request, if it sends a message. */
export function sendOf(method: OperationName, request: unknown): SendMessageRequest | undefined {
  return method === "sendMessage" || method === "sendStreamingMessage" ? (request as SendMessageRequest) : undefined;
}

export function isAboutWebhooks(method: OperationName): boolean {
  return method.includes("PushNotification");
}

export function checkAgainstCard(card: AgentCard, operation: Operation, request: unknown, context: CallContext): void {
  const { streaming, pushNotifications, extendedAgentCard } = card.capabilities;
  const { message, configuration } = sendOf(operation.method, request) ?? {};
  if (operation.streaming && !streaming) throw new A2AError("UNSUPPORTED_OPERATION", "This agent does not stream");
  if (!pushNotifications && (configuration?.taskPushNotificationConfig || isAboutWebhooks(operation.method))) {
    throw new A2AError("PUSH_NOTIFICATION_NOT_SUPPORTED", "This agent does not send push notifications");
  }
  if (operation.method === "getExtendedAgentCard" && !extendedAgentCard) {
    throw new A2AError("UNSUPPORTED_OPERATION", "This agent has no extended card");
  }
  if (card.capabilities.extensions) activateExtensions(card, context);
  if (message) checkMediaTypes(card, message.parts);
}

function activateExtensions({ capabilities }: AgentCard, context: CallContext): void {
  const { extensions: asked = [], reply, version } = context;
  const declared = capabilities.extensions ?? [];
  const lacking = declared.filter(({ uri = "", required }) => required && !asked.includes(uri)).map(({ uri }) => uri);
  if (lacking.length > 0) {
    const header = version === "0.3" ? "X-A2A-Extensions" : "A2A-Extensions";
    throw new A2AError("EXTENSION_SUPPORT_REQUIRED", `This agent requires the header ${header}: ${lacking.join(",")}`);
  }
  if (reply) reply.extensions = declared.flatMap(({ uri = "" }) => (asked.includes(uri) ? uri : []));
}

const acceptedByCard = new WeakMap<AgentCard, Set<string>>();

/** A message does not say which skill it is for, so whatever any skill accepts is accepted. */
function acceptedBy(card: AgentCard): Set<string> {
  let accepted = acceptedByCard.get(card);
  if (!accepted) {
    accepted = new Set(
      [...card.defaultInputModes, ...card.skills.flatMap((skill) => skill.inputModes ?? [])].map(essenceOf),
    );
    acceptedByCard.set(card, accepted);
  }
  return accepted;
}

function checkMediaTypes(card: AgentCard, parts: Part[]): void {
  const accepted = acceptedBy(card);
  if (accepted.size === 0 || accepted.has("*/*")) return;
  for (const [index, part] of parts.entries()) {
    const type = mediaTypeOf(part);
    const [family] = type.split("/");
    // Some cards in the field list a bare `text`.
    if (accepted.has(type) || accepted.has(`${family}/*`) || accepted.has(family as string)) continue;
    const problem = `message.parts[${index}] is ${quoted(type)}, and this agent accepts ${[...accepted].join(", ")}`;
    throw new A2AError("CONTENT_TYPE_NOT_SUPPORTED", problem);
  }
}

function mediaTypeOf(part: Part): string {
  if (part.mediaType) return essenceOf(part.mediaType);
  if (part.text !== undefined) return "text/plain";
  return part.data !== undefined ? "application/json" : "application/octet-stream";
}
