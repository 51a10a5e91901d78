// What the page can ask for. The server keeps no state: each request names its agent, whose card is read anew.
import type { Client, ConnectOptions, InterceptedCall, Interceptor } from "@a2a-es/client";
import { type Binding, bindingOf, runConformance } from "@a2a-es/conformance";
import type { StreamResponse } from "@a2a-es/core";
import { callService } from "@a2a-es/core/binding";
import { operations } from "@a2a-es/types";
import { cardProblems } from "../cards/problems.js";
import { signatureOf } from "../cards/signature.js";
import type { ConnectionFlags } from "../commands/shared.js";
import { CliError } from "../errors.js";
import type { Secrets } from "../output/secrets.js";
import { connectOptionsOf } from "../remote/connect-options.js";
import { fetchCard, openClient } from "../remote/reach.js";
import { recorder } from "../remote/recorder.js";
import { filePathOf, urlOf } from "../remote/reference.js";
import { agentsAt } from "../remote/registry.js";
import type { Endpoints, Notice } from "./protocol.js";
import { wireTap } from "./wire-tap.js";

export interface Visit<Value = unknown> {
  flags: ConnectionFlags & { jwks?: string };
  secrets: Secrets;
  /** Aborts when the page stops listening. */
  signal: AbortSignal;
  /** Notices keep their order, even one that is not ready yet. Settles when the page has kept up. */
  tell(notice: Notice<Value> | Promise<Notice<Value>>): Promise<void>;
}

type Handlers = {
  [Name in Exclude<keyof Endpoints, "start">]: (
    input: Endpoints[Name]["input"],
    visit: Visit<Endpoints[Name]["value"]>,
  ) => Promise<void>;
};

export const handlers: Handlers = {
  async card({ extended }, visit) {
    const { flags, signal, tell } = visit;
    const options = await optionsFor(visit, { showCard: !extended });
    const getExtended = async () => {
      const card = await (await openClient(flags, options)).getExtendedAgentCard({}, { signal });
      return { card, document: card };
    };
    const found = await (extended ? getExtended() : fetchCard(flags, options)).catch(async (error) => {
      if (error.code === "CARD_INVALID")
        await tell({ value: { problems: await cardProblems(undefined, flags, options) } });
      throw error;
    });
    const problems = await cardProblems(found, flags, options);
    await tell({ value: { ...found, problems, signature: await signatureOf(found.document, flags.jwks) } });
  },

  async registry({ q }, { flags, secrets, tell }) {
    await tell({ value: await agentsAt(flags, secrets, { q }) });
  },

  async call({ method, request }, visit) {
    if (!Object.hasOwn(operations, method) || operations[method].streaming)
      throw new CliError("USAGE", `${method} is not an operation with one answer`);
    await visit.tell({ value: await callService(await clientFor(visit), method, request, { signal: visit.signal }) });
  },

  async send({ parts, taskId, contextId, stream }, visit) {
    const client = await clientFor(visit);
    const options = { taskId, contextId, signal: visit.signal };
    await relay(stream ? client.stream(parts, options) : [await client.send(parts, options)], client, visit);
  },

  async watch({ id }, visit) {
    const client = await clientFor(visit);
    await relay(client.watch(id, { signal: visit.signal }), client, visit);
  },

  async conformance({ passive }, visit) {
    const { flags, signal, tell } = visit;
    if (filePathOf(flags)) throw new CliError("USAGE", "The suite tests a server, so it needs the agent's URL");
    const options = await connectOptionsOf(flags, visit.secrets);
    const { results: _, ...report } = await runConformance(urlOf(flags), {
      ...(await credentialsFor(flags, options)),
      trust: options.trustedOrigins?.slice(),
      tls: options.tls,
      tenant: flags.tenant,
      timeoutMs: flags.timeout,
      bindings: flags.transport?.map((name) => bindingOf(name) as Binding),
      versions: flags.a2aVersion && [flags.a2aVersion],
      tiers: passive ? ["passive"] : undefined,
      signal,
      onPlan: (plan) => void tell({ value: { plan } }),
      onResult: (result) => void tell({ value: { result } }),
    });
    await tell({ value: { report } });
  },
};

async function optionsFor(visit: Visit, { showCard = false } = {}): Promise<ConnectOptions> {
  const { flags, secrets, signal } = visit;
  const options = await connectOptionsOf(flags, secrets);
  const recording = recorder(wireTap(visit, showCard), secrets);
  const interceptors = [...(options.interceptors ?? []), ...recording.interceptors];
  // Someone is watching, and can try again.
  return { ...options, ...recording, interceptors, signal, timeoutMs: flags.timeout, cache: false, retries: 0 };
}

async function clientFor(visit: Visit): Promise<Client> {
  return openClient(visit.flags, await optionsFor(visit));
}

async function relay(
  events: AsyncIterable<StreamResponse> | StreamResponse[],
  client: Client,
  { tell }: Visit<Endpoints["send"]["value"]>,
): Promise<void> {
  for await (const event of events) await tell({ value: { event, interface: client.interface } });
}

/** The credentials that a call would carry, as the suite takes them. The call is not made. */
async function credentialsFor(
  flags: ConnectionFlags,
  options: ConnectOptions,
): Promise<Pick<ConnectOptions, "headers"> & { apiKey?: string }> {
  if (!options.interceptors?.length) return { headers: options.headers };
  let seen: InterceptedCall | undefined;
  const note: Interceptor = async (call) => {
    seen = call;
  };
  await (await openClient(flags, { ...options, interceptors: [...options.interceptors, note] })).getTask({ id: "" });
  // A key that belongs in the query is added by a finisher, so it is not among the headers.
  return { headers: seen?.headers, apiKey: seen?.finishers.length ? flags.apiKey : undefined };
}
