// One call's way to the agent: retries, then fallback between interfaces, then interceptors, then the transport.
import {
  A2AError,
  type A2AService,
  type AgentCard,
  type AgentInterface,
  type CallContext,
  type FinalRequest,
  type OperationName,
} from "@a2a-es/core";
import { begun, callService, type Dispatcher } from "@a2a-es/core/binding";
import { operations } from "@a2a-es/types";
import { type Access, untrusted } from "./access.js";
import type { Choice } from "./negotiate.js";
import type { ConnectOptions, InterceptedCall } from "./options.js";
import { withRetries } from "./timing.js";
import { openTransport } from "./transports.js";

/** Whatever the schema does not send by POST, and a cancel (section 3.3.1). */
function isIdempotent(method: OperationName): boolean {
  return method === "cancelTask" || /^(GET|PUT|DELETE)$/.test(operations[method].http[0]?.verb ?? "");
}

export class Caller implements Dispatcher {
  /** The one that last worked comes first. */
  #choices: Choice[];
  readonly #transports = new Map<Choice, Promise<A2AService>>();

  constructor(
    private readonly card: AgentCard,
    choices: Choice[],
    private readonly access: Access,
    private readonly options: ConnectOptions,
  ) {
    this.#choices = choices;
  }

  get interface(): AgentInterface {
    return (this.#choices[0] as Choice).interface;
  }

  async *stream(method: OperationName, request: unknown, options: CallContext): AsyncIterable<unknown> {
    yield* (await this.unary(method, request, options)) as AsyncIterable<unknown>;
  }

  /** For a stream, the response is an async iterable whose first event has arrived. */
  unary(method: OperationName, request: unknown, options: CallContext): Promise<unknown> {
    const { signal } = options;
    const idempotent = isIdempotent(method);
    return withRetries({ retries: this.options.retries, signal, idempotent }, async () => {
      let first: A2AError | undefined;
      for (const choice of this.#choices) {
        const { tenant = this.options.tenant } = choice.interface;
        const call: InterceptedCall = {
          method,
          signal,
          card: this.card,
          interface: choice.interface,
          origin: choice.origin,
          hasCertificate: this.options.tls?.cert !== undefined,
          trusts: this.access.trusts,
          finishers: [],
          request: tenant ? { tenant, ...(request as object), ...(choice.interface.tenant && { tenant }) } : request,
          headers: { ...this.options.headers, ...options.headers },
        };
        try {
          const result = await this.#intercept(call, 0, () => this.#send(choice, call, options));
          if (choice !== this.#choices[0]) this.#choices = [choice, ...this.#choices.filter((each) => each !== choice)];
          return result;
        } catch (error) {
          const unreachable =
            error instanceof A2AError && (error.unsent || (idempotent && error.code === "UNAVAILABLE" && error.cause));
          if (!unreachable || signal?.aborted) throw error;
          first ??= error;
        }
      }
      throw first;
    });
  }

  #intercept(call: InterceptedCall, index: number, send: () => Promise<unknown>): Promise<unknown> {
    const interceptor = this.options.interceptors?.[index];
    return interceptor ? interceptor(call, () => this.#intercept(call, index + 1, send)) : send();
  }

  async #send(
    choice: Choice,
    { method, request, headers, finishers, signal }: InterceptedCall,
    options: CallContext,
  ): Promise<unknown> {
    const { access } = this;
    if (!access.trusts(choice.origin) && (access.identifies || finishers.length > 0 || mayIdentify(headers)))
      throw untrusted(choice.origin);
    let transport = this.#transports.get(choice);
    if (!transport) {
      transport = openTransport(choice, access, this.options.maxMessageBytes);
      this.#transports.set(choice, transport);
      transport.catch(() => this.#transports.delete(choice));
    }
    const { extensions = this.options.extensions, lastEventId, reply } = options;
    const finish = finishers.length > 0 ? (final: FinalRequest) => runInOrder(finishers, final) : undefined;
    const context = { signal, headers, extensions, lastEventId, reply, finish, onPayload: this.options.onPayload };
    const result = callService(await transport, method, request, context);
    return operations[method].streaming ? begun(result as AsyncIterable<unknown>) : result;
  }
}

/** Any header may be a credential, except the key that makes a send safe to repeat. */
function mayIdentify(headers: Record<string, string>): boolean {
  return Object.keys(headers).some((name) => name.toLowerCase() !== "idempotency-key");
}

async function runInOrder(finishers: InterceptedCall["finishers"], request: FinalRequest): Promise<void> {
  for (const finisher of finishers) await finisher(request);
}
