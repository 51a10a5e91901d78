import type { Logger } from "@a2a-es/core";
import type { HttpRequest, HttpResponse } from "@a2a-es/core/binding";
import type { SigningKey } from "@a2a-es/core/signing";
import type { Auth } from "./auth/scheme.js";
import type { CorsOptions } from "./http/browsers.js";
import type { Observer } from "./observing.js";
import type { PushOptions } from "./push/options.js";
import type { Quotas } from "./quotas.js";
import type { Servable } from "./site.js";
import type { TaskStore } from "./store/task-store.js";
import type { TenantResolver } from "./tenants.js";

export interface ServerOptions {
  /** Where tasks are kept. There is no default, as the choice decides what survives a restart. A proxy needs none. */
  store?: TaskStore;
  /** The URL that callers reach the agent at, with any path that it is mounted under. It goes in the card. */
  publicUrl: string;
  /** The `host:port` at which the same agent answers gRPC, if it does. It goes in the card. */
  grpcAddress?: string;
  /** A gRPC address that leads to one tenant alone, if it has one. A 0.3 request has no other way to name it. */
  tenantGrpcAddress?(tenant: string): string | undefined;
  /** Answers requests of your own before the agent sees them, under its rules for browsers. Undefined passes one on. */
  routes?(request: HttpRequest): Promise<HttpResponse> | undefined;
  /** With any scheme listed, every call must satisfy one of them. */
  auth?: Auth;
  /** More agents on the same endpoints, each chosen by a path, a credential or a request's `tenant`. */
  tenants?: Record<string, Servable> | TenantResolver;
  quotas?: Quotas;
  /** Private keys, each of which signs every card. */
  signingKeys?: readonly SigningKey[];
  /** Turns push notifications on. It takes a sender that guards against private addresses: `webhookSender` on Node.js. */
  push?: PushOptions | false;
  /** False refuses callers that speak A2A 0.3. */
  v03?: boolean;
  /** Lets pages of other origins call the agent. */
  cors?: CorsOptions;
  /** The largest request. Default 32 MiB. */
  maxMessageBytes?: number;
  /** The longest silence on an open stream. Default 15 s. */
  keepAliveMs?: number;
  /** Also gets an audit line for each call, as `info`. Default: warnings and errors go to the console. */
  logger?: Logger;
  /** For traces and metrics. The first is the outermost. */
  observers?: readonly Observer[];
}
