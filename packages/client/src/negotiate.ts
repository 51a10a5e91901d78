// Which of a card's interfaces to use, in which order (sections 3.6.3 and 8.3.2).
import { bindingName } from "@a2a-es/compat-v03/card";
import { A2AError, type AgentInterface } from "@a2a-es/core";
import { remote } from "@a2a-es/core/binding";
import { platform } from "#platform";
import type { FoundCard } from "./discovery.js";
import { isLoopback } from "./loopback.js";
import type { ConnectOptions } from "./options.js";

/** An interface that this client can use. */
export interface Choice {
  interface: AgentInterface;
  /** Absolute, and with a scheme even for gRPC. */
  url: string;
  origin: string;
}

export function negotiate({ card, url: cardUrl }: FoundCard, options: ConnectOptions): Choice[] {
  const versions: string[] = options.version ? [options.version] : ["1.0", "0.3"];
  const asked = options.transport && [options.transport].flat().map(bindingName);
  const known = ["JSONRPC", "HTTP+JSON", ...(platform.grpc ? ["GRPC"] : [])];
  const transports = asked?.filter((name) => known.includes(name)) ?? known;
  const rank = ({ protocolVersion, protocolBinding }: AgentInterface): number =>
    versions.indexOf(protocolVersion) * 10 + (asked?.indexOf(protocolBinding) ?? 0);
  const near = cardUrl ?? card.supportedInterfaces.find(({ url }) => /^https?:\/\//.test(url))?.url;

  const choices = card.supportedInterfaces
    .filter((each) => versions.includes(each.protocolVersion) && transports.includes(each.protocolBinding))
    .sort((a, b) => rank(a) - rank(b))
    .flatMap((each) => {
      const url = addressOf(each, near && URL.canParse(near) ? new URL(near) : undefined);
      return url ? [{ interface: each, url: url.href, origin: url.origin }] : [];
    });
  if (choices.length > 0) return choices;

  const offered = card.supportedInterfaces
    .map((each) => `${each.protocolBinding} ${each.protocolVersion} at ${each.url}`)
    .join(", ");
  const code = card.supportedInterfaces.some((each) => versions.includes(each.protocolVersion))
    ? "UNSUPPORTED_OPERATION"
    : "VERSION_NOT_SUPPORTED";
  const wanted = `${(asked ?? known).join(" or ")} in version ${versions.join(" or ")}`;
  throw remote(new A2AError(code, `The agent has no usable interface for ${wanted}. It offers ${offered}`));
}

/** `near` is where the card came from, which settles what the interface's address leaves open. */
function addressOf({ url, protocolBinding }: AgentInterface, near: URL | undefined): URL | undefined {
  const text = protocolBinding === "GRPC" && platform.grpc ? platform.grpc.urlOf(url, near) : url;
  if (!URL.canParse(text, near?.href)) return undefined;
  const address = new URL(text, near);
  // An agent that advertises the wildcard that it listens on is on the host that served its card.
  const wildcard = address.hostname === "0.0.0.0" || address.hostname === "[::]";
  // So is one that calls itself 127.0.0.1 where the user said localhost.
  const alias = near && address.port === near.port && isLoopback(address.hostname) && isLoopback(near.hostname);
  if (near && (wildcard || alias)) address.hostname = near.hostname;
  return /^https?:$/.test(address.protocol) && !address.username ? address : undefined;
}
