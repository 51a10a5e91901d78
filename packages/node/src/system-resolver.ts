// The system's resolver, for names that callers choose.
//
// Node.js runs only two of its lookups at a time, for the whole process, and cannot break one off. Two for a name whose
// servers are silent would hold up every new connection, the database's included.
import { lookup, Resolver } from "node:dns/promises";

/** The longest wait for DNS to answer, and again for a turn. */
const PATIENCE_MS = 4000;
const RESEND_MS = 1000;

const underWay = new Map<string, Promise<string[]>>();
let lastInLine: Promise<unknown> = Promise.resolve();

/** Those who ask for a name together share one lookup. One that the operator has named waits for nothing else. */
export function systemResolve(hostname: string, isOperators: boolean): Promise<string[]> {
  let addresses = underWay.get(hostname);
  if (!addresses) {
    addresses = (isOperators ? lookUp(hostname) : lookUpWarily(hostname)).finally(() => underWay.delete(hostname));
    underWay.set(hostname, addresses);
  }
  return addresses;
}

async function lookUp(hostname: string): Promise<string[]> {
  return (await lookup(hostname, { all: true })).map(({ address }) => address);
}

/** They go one at a time, which leaves the process the other thread even if a name answers once and then hangs. */
async function lookUpWarily(hostname: string): Promise<string[]> {
  // A name without a dot, such as localhost, leads to nobody else's servers.
  if (hostname.includes(".")) await awaitAnyAnswer(hostname);
  const latest = performance.now() + PATIENCE_MS;
  const addresses = lastInLine.then(() => {
    if (performance.now() > latest) throw new Error(`${hostname} was not looked up, as other lookups took too long`);
    return lookUp(hostname);
  });
  lastInLine = addresses.catch(() => {});
  return addresses;
}

/** These queries take no thread. What they find is not used, as they know of no hosts file or search domain. */
async function awaitAnyAnswer(hostname: string): Promise<void> {
  const resolver = new Resolver({ timeout: RESEND_MS });
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    resolver.cancel();
  }, PATIENCE_MS);
  await Promise.allSettled([resolver.resolve4(hostname), resolver.resolve6(hostname)]);
  clearTimeout(timer);
  if (isLate) throw new Error(`DNS gave no answer for ${hostname} within ${PATIENCE_MS} ms`);
}
