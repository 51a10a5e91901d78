// Keeps requests to URLs that callers supply away from the server's own network (section 13.2).
import { isIP, type LookupFunction } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import ipaddr from "ipaddr.js";
import { systemResolve } from "./system-resolver.js";

type Address = ipaddr.IPv4 | ipaddr.IPv6;

export interface GuardOptions {
  /** Exceptions, each a host name or address, with or without a port, or a range such as `10.1.0.0/16`. */
  allow?: readonly string[];
  /** Gives a host name's addresses. Default: the system's resolver. */
  resolve?(hostname: string): Promise<string[]>;
}

export interface OutboundGuard {
  /** Why a URL is refused, if it is. A name that does not resolve now passes, as it is checked again when used. */
  refusal(url: string | URL): Promise<string | undefined>;
  /**
   * The `lookup` option for a connection to `url`. It hands on only addresses that it has checked, so a name cannot
   * change between the check and the connection. It throws at once for a refused address, which nobody would look up.
   * Whoever makes the request must not follow redirects.
   */
  lookupFor(url: string | URL): LookupFunction;
}

export class RefusedAddressError extends Error {
  override readonly name = "RefusedAddressError";

  // It does not say what a name resolves to: that would tell callers about the private network.
  constructor(host: string) {
    super(`${host} is not a public address, and this server has not been told to allow it`);
  }
}

const RESOLVE_PATIENCE_MS = 2000;
/** All public IPv6 addresses lie here (RFC 4291, section 2.4). */
const GLOBAL_UNICAST = ipaddr.parseCIDR("2000::/3");

/**
 * Lets through public addresses only.
 *
 * ```ts
 * const guard = outboundGuard({ allow: ["hooks.internal"] });
 * http.request(url, { lookup: guard.lookupFor(url) });
 * ```
 */
export function outboundGuard({ allow = [], resolve }: GuardOptions = {}): OutboundGuard {
  const ranges = allow.filter((entry) => ipaddr.isValidCIDR(entry)).map((entry) => ipaddr.parseCIDR(entry));
  const hosts = new Set(allow.filter((entry) => !ipaddr.isValidCIDR(entry)).map(readException));

  function isListed(host: string, url: URL): boolean {
    const port = url.port || (url.protocol === "https:" ? "443" : "80");
    return hosts.has(host) || hosts.has(`${host} ${port}`);
  }

  function check(url: URL, addresses: string[]): string[] {
    const passes = (address: Address): boolean =>
      isPublic(address) || isListed(address.toString(), url) || ranges.some((range) => inRange(address, range));
    if (isListed(hostOf(url), url) || addresses.every((address) => passes(ipaddr.process(address)))) return addresses;
    throw new RefusedAddressError(url.host);
  }

  async function addressesOf(url: URL): Promise<string[]> {
    const host = hostOf(url);
    if (isIP(host)) return check(url, [host]);
    return check(url, await (resolve ? resolve(url.hostname) : systemResolve(url.hostname, isListed(host, url))));
  }

  return {
    refusal(url) {
      const checked = addressesOf(new URL(url)).then(
        () => undefined,
        (error) => (error instanceof RefusedAddressError ? error.message : undefined),
      );
      return Promise.race([checked, sleep(RESOLVE_PATIENCE_MS, undefined, { ref: false })]);
    },
    lookupFor(target) {
      const url = new URL(target);
      if (isIP(hostOf(url))) check(url, [hostOf(url)]);
      return (_hostname, { all }, callback) => {
        const answer = (addresses: string[]): void => {
          const [first] = addresses;
          if (!first) callback(new Error(`${url.hostname} has no address`), "");
          else if (all)
            callback(
              null,
              addresses.map((address) => ({ address, family: isIP(address) })),
            );
          else callback(null, first, isIP(first));
        };
        addressesOf(url).then(answer, (error) => callback(error, ""));
      };
    },
  };
}

function isPublic(address: Address): boolean {
  return address.range() === "unicast" && (address.kind() === "ipv4" || inRange(address, GLOBAL_UNICAST));
}

function inRange(address: Address, range: [Address, number]): boolean {
  return address.kind() === range[0].kind() && address.match(range);
}

/** One spelling for each host. `URL` has already turned forms such as `0x7f.1` into the usual one. */
function hostOf({ hostname }: URL): string {
  const host = hostname.replace(/^\[|\]$|\.$/g, "");
  return isIP(host) ? ipaddr.process(host).toString() : host;
}

/** Gives the host, followed by a space and the port if the entry has one. */
function readException(entry: string): string {
  const authority = isIP(entry) === 6 ? `[${entry}]` : entry;
  if (/[/?#@*\s]/.test(authority) || !URL.canParse(`http://${authority}`)) {
    const expected = "a host such as hooks.internal or 127.0.0.1:8080, or a range such as 10.1.0.0/16";
    throw new TypeError(`An allowed address must be ${expected}, not ${JSON.stringify(entry)}`);
  }
  const host = hostOf(new URL(`http://${authority}`));
  const port = /:(\d+)$/.exec(authority)?.[1];
  return port ? `${host} ${Number(port)}` : host;
}
