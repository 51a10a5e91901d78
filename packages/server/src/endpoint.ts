// What every call passes through, whichever binding it came by: who, for which tenant, and whether it may.
import { A2AError, invalidParams, type Logger } from "@a2a-es/core";
import {
  begun,
  callService,
  type Endpoint,
  type IncomingCall,
  type Operation,
  quoted,
  whenOver,
} from "@a2a-es/core/binding";
import { type Alternatives, type AuthContext, authenticate, unauthenticated } from "./auth/scheme.js";
import { checkScopes } from "./auth/scopes.js";
import { checkAgainstCard } from "./card-checks.js";
import type { Observer } from "./observing.js";
import { Meter, type Quotas } from "./quotas.js";
import type { Site } from "./site.js";

/** How often an open stream's credential is looked at again. */
const RECHECK_MS = 5000;
const NO_BODY = new Uint8Array();

export interface EndpointSetup extends Pick<Endpoint, "versions" | "maxMessageBytes" | "keepAliveMs"> {
  logger: Logger;
  auth: Alternatives;
  records: AuthContext["records"];
  quotas: Quotas;
  observers: readonly Observer[];
  siteFor(tenant: string | undefined): Site | undefined | Promise<Site | undefined>;
}

export class AgentEndpoint implements Endpoint {
  readonly versions: readonly string[];
  readonly maxMessageBytes: number;
  readonly keepAliveMs: number;
  readonly logger: Logger;
  readonly #principals: Meter;
  readonly #tenants: Meter;

  constructor(private readonly setup: EndpointSetup) {
    ({
      versions: this.versions,
      maxMessageBytes: this.maxMessageBytes,
      keepAliveMs: this.keepAliveMs,
      logger: this.logger,
    } = setup);
    const { principal, tenant } = setup.quotas;
    this.#principals = new Meter("caller", { ...principal, openStreams: principal?.openStreams ?? 10_000 });
    this.#tenants = new Meter("tenant", { ...tenant, openStreams: tenant?.openStreams ?? 50_000 });
  }

  admit(call: IncomingCall): Promise<void> | undefined {
    return this.setup.auth.length > 0 ? this.#identify(call) : undefined;
  }

  run(operation: Operation, request: unknown, call: IncomingCall): Promise<unknown> {
    const observe = (index: number): Promise<unknown> => {
      const observer = this.setup.observers[index];
      if (!observer) return this.#dispatch(operation, request, call);
      return observer.call?.({ operation, request, context: call }, () => observe(index + 1)) ?? observe(index + 1);
    };
    return observe(0);
  }

  async #identify(call: IncomingCall): Promise<void> {
    const { auth, records, observers } = this.setup;
    try {
      const { isStillValid, coversBody, ...principal } = await authenticate(auth, call.request, {
        path: call.path,
        records,
      });
      call.principal = principal;
      call.credential = { isStillValid, coversBody };
      this.#principals.countCall(keyOf(call));
    } catch (error) {
      if (error instanceof A2AError && error.cause) this.logger.error("A credential could not be checked", { error });
      for (const observer of observers) observer.refused?.(error, call);
      throw error;
    }
  }

  async #dispatch(operation: Operation, request: unknown, call: IncomingCall): Promise<unknown> {
    const { body = NO_BODY, credential } = call;
    call.body = undefined;
    if (credential?.coversBody && !(await credential.coversBody(body))) {
      throw unauthenticated(this.setup.auth, call.request, "The request's body is not the one that was signed");
    }
    call.tenant = tenantOf(request as { tenant?: string }, call);
    const site = await this.setup.siteFor(call.tenant);
    if (!site || site.visibleTo?.(call.principal) === false)
      throw invalidParams(
        "tenant",
        call.tenant ? `there is no tenant ${quoted(call.tenant)} here` : "is required here",
      );
    this.#tenants.countCall(call.tenant ?? "");
    if (site.scopes) checkScopes(site.scopes, operation.method, request, call.principal);
    checkAgainstCard(site.card, operation, request, call);
    if (!operation.streaming) return callService(site.service, operation.method, request, call);

    const release = this.#holdStream(call);
    const open = async (): Promise<unknown> =>
      begun(callService(site.service, operation.method, request, call) as AsyncIterable<unknown>);
    return whenOver(open(), true, release);
  }

  /** Counts a stream against its quotas, and watches its credential, until the function returned is called. */
  #holdStream(call: IncomingCall): () => void {
    const meters: [Meter, string][] = [[this.#tenants, call.tenant ?? ""]];
    if (call.principal) meters.push([this.#principals, keyOf(call)]);
    for (const [meter, key] of meters) meter.checkStream(key);
    for (const [meter, key] of meters) meter.countStream(key, 1);
    const timer = this.#watchCredential(call);
    return () => {
      clearInterval(timer);
      for (const [meter, key] of meters) meter.countStream(key, -1);
    };
  }

  #watchCredential(call: IncomingCall): ReturnType<typeof setInterval> | undefined {
    const isStillValid = call.credential?.isStillValid;
    if (!isStillValid) return undefined;
    const interrupt = call.interruptible();
    return setInterval(async () => {
      try {
        if (!(await isStillValid()))
          interrupt(unauthenticated(this.setup.auth, call.request, "The credential has expired or been revoked"));
      } catch (cause) {
        interrupt(new A2AError("UNAVAILABLE", "The credential can no longer be checked", { cause }));
      }
    }, RECHECK_MS);
  }
}

/** Two tenants may each have a principal of one name. */
function keyOf({ principal }: IncomingCall): string {
  return `${principal?.tenant?.length ?? 0}:${principal?.tenant ?? ""}${principal?.id}`;
}

/** The path, the request and the credential may each name a tenant, and must not disagree. */
function tenantOf(
  { tenant: inRequest }: { tenant?: string },
  { tenant: inPath, principal }: IncomingCall,
): string | undefined {
  if (inPath && inRequest && inPath !== inRequest)
    throw invalidParams("tenant", `the path says ${quoted(inPath)}, but the request says otherwise`);
  const named = inPath ?? inRequest;
  const own = principal?.tenant;
  if (own === undefined) return named;
  // Said before the tenant is looked up, so that it does not show which others exist.
  if (named && named !== own) throw new A2AError("PERMISSION_DENIED", "The credential is not good for that tenant");
  return own || undefined;
}
