// What a check is given: one interface to call, in 1.0's shapes whatever its version.

import { randomUUID } from "node:crypto";
import { type Message, operations, type StreamResponse, type Task } from "@a2a-es/types";
import { demandValid } from "../checks/forms.js";
import { compact, type Fields, fieldsOf } from "../json.js";
import type { Settings } from "../options.js";
import { cannotTest, demand, Obstacle } from "../outcomes.js";
import { describeErrorName, describeOutcome, type ErrorName, endedIn } from "../wire/errors.js";
import {
  type Exchange,
  type Headers,
  MAX_EVENTS,
  type Operation,
  type ResultOf,
  sendsMessage,
  type WireRequest,
} from "../wire/exchange.js";
import { flood } from "../wire/http.js";
import { moveKeyToQuery } from "./api-key.js";
import { deadline, STOPPED } from "./deadline.js";
import type { Agent } from "./discover.js";
import { EventStream } from "./event-stream.js";
import { hasEnded, stateIn, taskIdIn } from "./events.js";
import type { Link } from "./links.js";
import { promptPart, takesText } from "./prompt.js";
import type { WebhookListener } from "./webhook-listener.js";

export type Identity = "self" | "other" | "anonymous" | "forged";

export interface CallOptions {
  as?: Identity;
  tenant?: string;
  /** Headers to add; an undefined value takes one away. */
  headers?: Record<string, string | undefined>;
  /** Changes the parameters once they are in the dialect's shapes. */
  edit?(params: Fields): void;
  /** Changes the request just before it leaves. */
  tamper?(request: WireRequest): void;
}

/** What all the checks of a run share. */
export interface Run {
  agent: Agent;
  settings: Settings;
  links: Link[];
  webhooks: WebhookListener;
  messagesSent: number;
  /** The tasks that the first caller made, in the first tenant. */
  ownTasks: Set<string>;
  /** The tasks last seen unfinished, and how to reach each. */
  unfinished: Map<string, { link: Link; options: CallOptions }>;
}

/** What one check has done and may still do. */
export interface Trial {
  exchanges: Exchange[];
  messagesLeft: number;
  cleanups: (() => void)[];
}

export interface Reply<T> {
  exchange: Exchange;
  value: T | undefined;
}

export class Tester {
  constructor(
    readonly run: Run,
    readonly link: Link,
    private readonly trial: Trial,
  ) {}

  /** The agent's other interfaces that serve the same tasks. */
  get peers(): Tester[] {
    return peersOf(this.link, this.run.links).map((link) => new Tester(this.run, link, this.trial));
  }

  /** A message with the user's prompt, unless `fields` say otherwise. */
  message(fields: Partial<Message> = {}): Message {
    return { messageId: randomUUID(), role: "ROLE_USER", parts: [promptPart(this.run)], ...fields };
  }

  open<O extends Operation>(operation: O, params: object, options: CallOptions = {}): EventStream<ResultOf<O>> {
    const { link, run, trial } = this;
    if (run.settings.signal?.aborted) throw STOPPED;
    if (sendsMessage(operation)) {
      // The cap on messages rests on what each check declares.
      if (trial.messagesLeft-- <= 0) throw new Error("it would send more messages than it declares");
      run.messagesSent++;
    }
    // Stopping the run lets a send finish, as only its answer names the task to cancel.
    const { signal, clear } = deadline(
      operation === "sendMessage" ? { ...run.settings, signal: undefined } : run.settings,
    );
    trial.cleanups.push(clear);
    const wireParams = compact(link.dialect.write(operation, { tenant: options.tenant ?? link.tenant, ...params }));
    options.edit?.(wireParams);
    let exchange: Exchange;
    const payloads = link.transport.call({
      operation,
      name: link.dialect.nameOf(operation) ?? operation,
      params: wireParams,
      headers: this.#headers(options),
      tamper(request) {
        options.tamper?.(request);
        moveKeyToQuery(request, run.settings);
      },
      signal,
      record(begun) {
        exchange = begun;
        trial.exchanges.push(begun);
        link.traffic.push(begun);
      },
    });

    const track = (event: StreamResponse): void => this.#track(event, operation, options);
    async function* read(): AsyncGenerator<ResultOf<O>, void> {
      for await (const payload of payloads) {
        if (exchange.payloads.push(payload) > MAX_EVENTS) throw flood(exchange, `${MAX_EVENTS} events`);
        const value = fieldsOf(link.dialect.read(operation, payload));
        track((value.status ? { task: value } : value) as StreamResponse);
        yield value as ResultOf<O>;
      }
      clear();
      if (endedIn(exchange, "RATE_LIMITED", link))
        throw new Obstacle("the agent is limiting the rate of calls; raise its limit, or lower --concurrency");
    }
    return new EventStream(read(), { exchange: () => exchange, hangUp: clear });
  }

  /** Makes a call that may go either way. Of a stream it reads the first event only. */
  async call<O extends Operation>(operation: O, params: object, options?: CallOptions): Promise<Reply<ResultOf<O>>> {
    const stream = this.open(operation, params, options);
    const value = await stream.next();
    const extra = !operations[operation].streaming && (await stream.next());
    stream.close();
    demand(!extra, "one answer to a unary call", stream.events);
    return { exchange: stream.exchange, value: stream.exchange.error ? undefined : value };
  }

  /** Makes a call that must succeed. */
  async ok<O extends Operation>(operation: O, params: object, options?: CallOptions): Promise<ResultOf<O>> {
    const { exchange, value } = await this.call(operation, params, options);
    const bodiless = operation === "deleteTaskPushNotificationConfig" && !exchange.error;
    demand(value || bodiless, `${operations[operation].name} to succeed`, describeOutcome(exchange), exchange);
    return value as ResultOf<O>;
  }

  /** Makes a call that must end in one of these errors. */
  async refused(
    errors: ErrorName | ErrorName[],
    operation: Operation,
    params: object,
    options?: CallOptions,
  ): Promise<Exchange> {
    const { exchange } = await this.call(operation, params, options);
    this.demandError(exchange, errors);
    return exchange;
  }

  demandError(exchange: Exchange, errors: ErrorName | ErrorName[]): void {
    const names = [errors].flat();
    const expected = names.map((name) => describeErrorName(name, this.link)).join(" or ");
    const matching = names.filter((name) => this.endedIn(exchange, name));
    // Of two things wrong with a message, a server may name either.
    if (matching.length === 0 && !takesText(this.run.agent) && this.endedIn(exchange, "CONTENT_TYPE_NOT_SUPPORTED"))
      cannotTest("the agent takes no text");
    demand(matching.length > 0, expected, describeOutcome(exchange), exchange);
    if (matching.length === 1) exchange.recognised = matching[0];
  }

  endedIn(exchange: Exchange, name: ErrorName): boolean {
    return endedIn(exchange, name, this.link);
  }

  getTask(id: string, params: { historyLength?: number } = {}): Promise<Task> {
    return this.ok("getTask", { id, ...params });
  }

  /** Holds the payloads of these exchanges to the schema. By default, the exchanges of this check. */
  demandValid(exchanges: Exchange[] = this.trial.exchanges): void {
    demandValid(this.link.dialect, exchanges);
  }

  #track(event: StreamResponse, operation: Operation, { as, tenant }: CallOptions): void {
    const { ownTasks, unfinished } = this.run;
    const id = taskIdIn(event);
    if (!id || event.message) return;
    if (sendsMessage(operation) && !as && !tenant) ownTasks.add(id);
    if (hasEnded(stateIn(event))) unfinished.delete(id);
    else if (sendsMessage(operation) && stateIn(event))
      unfinished.set(id, { link: this.link, options: { as, tenant } });
  }

  #headers({ as = "self", headers }: CallOptions): Headers {
    const { version, dialect } = this.link;
    return compact({
      // Real 0.3 clients send no version.
      "a2a-version": version === "1.0" ? version : undefined,
      [dialect.extensionsHeader]: this.run.agent.requiredExtensions.join(",") || undefined,
      ...credentialsOf(as, this.run.settings),
      ...headers,
    }) as Headers;
  }
}

export function peersOf(link: Link, links: Link[]): Link[] {
  return links.filter((other) => other !== link && other.tenant === link.tenant && !other.barred);
}

function credentialsOf(identity: Identity, { headers, otherHeaders }: Settings): Headers | undefined {
  if (identity !== "forged") return { self: headers, other: otherHeaders, anonymous: undefined }[identity];
  // The scheme and the cookies' names stay, or the call would only be an anonymous one.
  const secretIn: Record<string, RegExp> = { authorization: /\S+$/, cookie: /(?<==)[^;]*/g };
  const forge = (name: string, value: string): string => value.replace(secretIn[name] ?? /.*/, "bm90OnZhbGlk");
  return Object.fromEntries(Object.entries(headers ?? {}).map(([name, value]) => [name, forge(name, value)]));
}
