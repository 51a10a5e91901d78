// The calls of a proxy, on their way to the service that it stands for.
import type { A2AService, CallContext, ListTasksRequest, ListTasksResponse, OperationName } from "@a2a-es/core";
import { callService, serviceOf } from "@a2a-es/core/binding";
import type { CardedService } from "./site.js";

export function forwardingTo(target: CardedService): A2AService {
  function forward<Result>(method: OperationName, request: unknown, context: CallContext): Result {
    // A request's tenant has done its work by arriving here. It means nothing to the next server.
    const { tenant: _, ...rest } = request as { tenant?: string };
    // Without its key, a send that the caller takes for safe to repeat would be carried out twice.
    const key = !target.keepsCallersApart && context.request?.header("idempotency-key");
    const passed = key ? { ...context, signal: context.signal, headers: { "idempotency-key": key } } : context;
    return callService(target, method, rest, passed) as Result;
  }

  /** Anonymous callers share the proxy's identity at the agent, so each sees only the contexts whose ids it knows. */
  async function listTasks(request: ListTasksRequest, context: CallContext = {}): Promise<ListTasksResponse> {
    // With a context that nobody has, the agent still checks the rest of the request.
    const { contextId = crypto.randomUUID() } = request;
    const page = await forward<Promise<ListTasksResponse>>("listTasks", { ...request, contextId }, context);
    const tasks = page.tasks.filter((task) => task.contextId === contextId);
    return tasks.length === page.tasks.length ? page : { ...page, tasks, totalSize: tasks.length };
  }

  const service = serviceOf({ unary: forward, stream: forward });
  return target.keepsCallersApart ? service : { ...service, listTasks };
}
