// Module hooks for a user's agent. They run on Node's loader thread.
import type { ResolveHook } from "node:module";

export const resolve: ResolveHook = async (specifier, context, next) => {
  try {
    const resolved = await next(specifier, context);
    // TypeScript is written with imports, whatever the nearest package.json says, or whether there is one.
    return /\.tsx?$/.test(new URL(resolved.url).pathname) ? { ...resolved, format: "module" } : resolved;
  } catch (error) {
    const [, library] = /^@?(a2a-es\/.*)/.exec(specifier) ?? [];
    if (!library) throw error;
    // Before anything is installed beside the agent, it gets the command's own libraries, under either of their names.
    return next(`@${library}`, { ...context, parentURL: import.meta.url });
  }
};
