import { connectionError, type HttpClient, readWebBody } from "@a2a-es/core/binding";

/** Node.js names these in a failed fetch's cause. A browser does not say why, so there no failure counts as unsent. */
const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|UND_ERR_CONNECT_TIMEOUT)$/;

export function fetchClient(send: typeof fetch = fetch): HttpClient {
  return async ({ url, mayRedirect, ...init }) => {
    const fail = (error: unknown): never => {
      const code = (error as { cause?: { code?: string } }).cause?.code;
      throw connectionError(new URL(url).origin, error, NEVER_CONNECTED.test(code ?? ""));
    };
    const response = await send(url, { ...init, redirect: mayRedirect ? "follow" : "manual" }).catch(fail);
    return {
      status: response.status,
      header: (name) => response.headers.get(name) ?? undefined,
      body: (limit) => readWebBody(response, limit).catch(fail),
      async *chunks() {
        const reader = response.body?.getReader();
        try {
          for (let step = await reader?.read(); step?.value; step = await reader?.read()) yield step.value;
        } catch (error) {
          fail(error);
        } finally {
          // Rejects if the stream has already failed, which has been reported.
          reader?.cancel().catch(() => {});
        }
      },
    };
  };
}
