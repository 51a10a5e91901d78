// Which origins get the user's credentials, and the HTTP client for each.
import { A2AError } from "@a2a-es/core";
import type { HttpClient } from "@a2a-es/core/binding";
import { remote } from "@a2a-es/core/binding";
import { platform } from "#platform";
import { fetchClient } from "./fetch-client.js";
import type { ConnectOptions, TlsOptions } from "./options.js";

export class Access {
  readonly #trusted = new Set<string>();

  constructor(private readonly options: ConnectOptions) {
    if (options.fetch && options.lookupFor) throw new TypeError("lookupFor cannot guard a custom fetch: give only one");
    for (const origin of options.trustedOrigins ?? []) this.trust(origin);
  }

  trust(url: string): void {
    const { origin, protocol, port, hostname } = new URL(url);
    this.#trusted.add(origin);
    // Moving to TLS on the same host is no change of hands.
    if (protocol === "http:" && port === "") this.#trusted.add(`https://${hostname}`);
  }

  readonly trusts = (origin: string): boolean => this.#trusted.has(origin);

  /** Whether a request to a trusted origin would say who the user is, beyond any headers. */
  get identifies(): boolean {
    return Boolean(this.options.fetch || this.options.tls?.cert);
  }

  get lookupFor(): ConnectOptions["lookupFor"] {
    return this.options.lookupFor;
  }

  tls(origin: string): TlsOptions | undefined {
    const { tls } = this.options;
    return this.trusts(origin) ? tls : tls && { ca: tls.ca, rejectUnauthorized: tls.rejectUnauthorized !== false };
  }

  http(origin: string): HttpClient {
    const { fetch, wrapHttp } = this.options;
    const http = fetch && this.trusts(origin) ? fetchClient(fetch) : platform.http(this.tls(origin), this.lookupFor);
    return wrapHttp?.(http) ?? http;
  }
}

/** The HTTP client that `connect` would use with `url`, for requests beside the protocol's own. It adds no headers. */
export function httpClientFor(url: string, options: ConnectOptions = {}): HttpClient {
  return new Access({ ...options, trustedOrigins: [url] }).http(new URL(url).origin);
}

export function untrusted(origin: string): A2AError {
  const problem = `The agent's card points to ${origin}, which you did not name, so your credentials are not sent there`;
  const error = new A2AError("PERMISSION_DENIED", `${problem}. If you trust it, add it to trustedOrigins`, {
    metadata: { origin },
  });
  return remote(Object.assign(error, { unsent: true }));
}
