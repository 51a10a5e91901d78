import { A2AError, type CallContext, type Logger } from "@a2a-es/core";
import { type Operation, whenOver } from "@a2a-es/core/binding";
import type { TurnObserver } from "./runtime/runtime.js";

/** A call whose request is valid. Its tenant is filled in as it is routed. */
export interface ObservedCall {
  operation: Operation;
  request: unknown;
  context: CallContext;
}

/** Watches a server. `openTelemetry()` from `@a2a-es/server/otel` is one. */
export interface Observer {
  /** Wraps each call. `next` gives the response, or for a stream an async iterable whose first event is ready. */
  call?(call: ObservedCall, next: () => Promise<unknown>): Promise<unknown>;
  /** A caller was turned away before its request was read. */
  refused?(error: unknown, context: CallContext): void;
  /** A task's turn starts to run. A function that it returns is called when the turn ends. */
  turn?: TurnObserver;
}

export function turnObserver(observers: readonly Observer[]): TurnObserver | undefined {
  const watching = observers.flatMap(({ turn }) => turn ?? []);
  if (watching.length === 0) return undefined;
  return (turn, agent) => {
    const ends = watching.map((each) => each(turn, agent));
    return (state) => {
      for (const end of ends) end?.(state);
    };
  };
}

/** Warnings and errors go to the console. Audit events are written only to a logger that you give. */
export const CONSOLE_LOGGER: Logger = {
  info() {},
  warn: (...line) => console.warn(...line),
  error: (...line) => console.error(...line),
};

export function outcomeOf(error: unknown): string {
  if (error === undefined) return "OK";
  if (error instanceof A2AError) return error.code;
  return (error as Error | null)?.name === "AbortError" ? "CANCELLED" : "INTERNAL";
}

/** The id of the task that a call is about, from its request or else its response. */
export function taskIdOf({ request }: ObservedCall, response?: unknown): string | undefined {
  const { taskId, id, message } = request as { taskId?: string; id?: string; message?: { taskId?: string } };
  return taskId ?? id ?? message?.taskId ?? (response as { task?: { id: string } } | undefined)?.task?.id;
}

/** One line for each call and each refusal: who did what to which task. Never a header, a query or any content. */
export function auditTo(logger: Logger): Observer {
  return {
    refused(error, { principal, request }) {
      logger.info("A caller was refused", {
        event: "refusal",
        outcome: outcomeOf(error),
        principal: principal?.id,
        path: request?.path,
      });
    },
    call(call, next) {
      const { operation, context } = call;
      const started = performance.now();
      return whenOver(next(), operation.streaming, (error, response) =>
        logger.info("A call ended", {
          event: "call",
          operation: operation.method,
          outcome: outcomeOf(error),
          principal: context.principal?.id,
          tenant: context.tenant,
          version: context.version,
          taskId: taskIdOf(call, response),
          durationMs: Math.round(performance.now() - started),
        }),
      );
    },
  };
}
