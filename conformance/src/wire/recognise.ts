// Telling which operation a REST request is for.
import { unescape as decode } from "node:querystring";
import { type OperationInfo, operations } from "@a2a-es/types";
import { OPERATIONS, type Operation } from "./exchange.js";

const ROUTES = OPERATIONS.flatMap((operation) => {
  const { http }: OperationInfo = operations[operation];
  return http.map(({ verb, path }) => ({
    operation,
    // The schema subscribes with GET and the prose with POST.
    verbs: operation === "subscribeToTask" ? [verb, "POST"] : [verb],
    pattern: new RegExp(`^${path.replaceAll(/\{(\w+)\}/g, "(?<$1>[^/:]+)")}$`),
  }));
});

/** `path` is a 1.0 one, from the interface's URL on. `params` are its variables. */
export function recogniseRest(
  verb: string,
  path: string,
): { operation: Operation; params: Record<string, string> } | undefined {
  const route = ROUTES.find(({ verbs, pattern }) => verbs.includes(verb) && pattern.test(path));
  const variables = Object.entries(route?.pattern.exec(path)?.groups ?? {});
  return (
    route && {
      operation: route.operation,
      params: Object.fromEntries(variables.map(([name, text]) => [name, decode(text)])),
    }
  );
}
