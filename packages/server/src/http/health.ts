// The answers to a load balancer's or an orchestrator's probes. They need no credentials and give nothing away.
import type { RequestHead } from "@a2a-es/core";
import type { HttpResponse } from "@a2a-es/core/binding";
import { methodNotAllowed } from "@a2a-es/rest";

const HEADERS = { "content-type": "text/plain", "cache-control": "no-store" };

export async function healthResponse(
  request: RequestHead,
  findProblem?: () => Promise<string | undefined>,
): Promise<HttpResponse> {
  if (request.method !== "GET" && request.method !== "HEAD") return methodNotAllowed(request, ["GET", "HEAD"]);
  const problem = await findProblem?.();
  return { status: problem ? 503 : 200, headers: { ...HEADERS }, body: `${problem ?? "ok"}\n` };
}
