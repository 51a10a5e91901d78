import type { JSONWebKeySet } from "jose";
import type { Check, Tier } from "./checks/check.js";
import type { Plan, Result } from "./results.js";
import type { Binding, Headers, TlsSettings, Version } from "./wire/exchange.js";

export interface WebhookOptions {
  /** The URL at which the agent reaches the suite's listener. Needed unless the agent is on this machine. */
  url?: string;
  /** Where the listener binds. Default `127.0.0.1`, on a free port. */
  host?: string;
  port?: number;
  /** The agent is known to allow and reach the listener, so a refusal or silence is a failure. */
  required?: boolean;
}

export interface ConformanceOptions {
  /** The credentials to call with, as headers. They are kept out of reports. */
  headers?: Headers;
  /** The credentials of a second caller, who must not see the first one's tasks. */
  otherHeaders?: Headers;
  /** An API key, sent where the card says: in a header, a cookie or the query. */
  apiKey?: string;
  /** The second caller's. */
  otherApiKey?: string;
  /** Origins that may be sent the credentials, besides that of the URL under test. */
  trust?: string[];
  /** The tenant to call, in place of the one that the card names. */
  tenant?: string;
  /** A second tenant, which must not see the first one's tasks. */
  otherTenant?: string;
  tls?: TlsSettings;
  /** Holds the agent to the rules for production deployments, which must be encrypted. */
  production?: boolean;
  /** The keys that sign the card, for signatures that name no `jku`. */
  jwks?: JSONWebKeySet;
  webhook?: WebhookOptions;
  /** The text of the messages that the agent is asked to answer. */
  prompt?: string;
  /** The most messages to send. Checks that do not fit are reported as not tested. */
  maxMessages?: number;
  /** The longest that one call or stream may take. Default 30 s. */
  timeoutMs?: number;
  /** How many checks run at once. Default 8. */
  concurrency?: number;
  /** Ids or areas of checks to run, with `*` for any text. The checks that they build on run too. */
  only?: string[];
  skip?: string[];
  tiers?: Tier[];
  bindings?: Binding[];
  versions?: Version[];
  /** Known failures, each the id of a check, then optionally a space and an interface. */
  baseline?: string[];
  /** A failed SHOULD fails the run too. */
  strict?: boolean;
  /** Checks to run in place of the catalogue's, such as those that `loadActs` returns. */
  checks?: Check[];
  /** Stops the run early. What it started is still canceled. */
  signal?: AbortSignal;
  /** Called after the card is read, and before any message is sent. */
  onPlan?(plan: Plan): void;
  onResult?(result: Result): void;
}

const DEFAULTS = { prompt: "Hello. Please answer in a few words.", timeoutMs: 30_000, concurrency: 8 };

export type Settings = ConformanceOptions &
  typeof DEFAULTS & {
    /** The query parameter that takes the API key. The key is kept among the headers, as gRPC sends it there. */
    keyParameter?: string;
  };

export function settingsOf(options: ConformanceOptions): Settings {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return {
    ...DEFAULTS,
    ...Object.fromEntries(given),
    headers: lowerCased(options.headers),
    otherHeaders: lowerCased(options.otherHeaders),
  };
}

function lowerCased(headers: Headers = {}): Headers | undefined {
  const entries = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
