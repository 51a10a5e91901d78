import type { HttpRule } from "@a2a-es/core";
import type { Route } from "@a2a-es/core/binding";
import type { RestDialect } from "./dialect.js";
import { PathTemplate } from "./path-template.js";

export interface RestRoute extends Route<RestDialect> {
  rule: HttpRule;
  path: PathTemplate;
}

/** What each HTTP method does at one path. */
export type Resource = ReadonlyMap<string, RestRoute>;

/** Finds the resource that a path names in a dialect. */
export function routerOf(dialect: RestDialect): (path: string) => Resource | undefined {
  const resources = new Map<string, { path: PathTemplate; routes: Map<string, RestRoute> }>();
  for (const operation of dialect.operations) {
    for (const rule of operation.http) {
      const path = new PathTemplate(rule.path);
      const resource = resources.get(path.shape) ?? { path, routes: new Map() };
      resources.set(path.shape, resource);
      resource.routes.set(rule.verb, { dialect, operation, rule, path });
      // The schema subscribes with GET and the prose (11.3.2) with POST, so both are served.
      if (operation.streaming && rule.verb === "GET") {
        resource.routes.set("POST", { dialect, operation, rule: { ...rule, body: "*" }, path });
      }
    }
  }
  const ordered = [...resources.values()].sort((a, b) => rank(a.path.shape) - rank(b.path.shape));
  return (path) => ordered.find((resource) => resource.path.test(path))?.routes;
}

export function beginsWithVariable(resource: Resource): boolean {
  const [route] = resource.values();
  return route?.path.shape.startsWith("/*") ?? false;
}

/** `:subscribe` must not be read as the end of an id, nor `tasks` as a tenant. */
function rank(shape: string): number {
  return (/:\w+$/.test(shape) ? 0 : 2) + (shape.startsWith("/*") ? 1 : 0);
}
