import { existsSync } from "node:fs";
import { register } from "node:module";
import { pathToFileURL } from "node:url";
import type { Agent } from "@a2a-es/server";
import { CliError } from "../errors.js";

/** The default export of a JavaScript or TypeScript module. */
export async function loadAgent(path: string): Promise<Agent> {
  if (!existsSync(path))
    throw new CliError("USAGE", `There is no file ${path}`, "a2a-es init writes an agent to start from");
  (await import("tsx/esm/api")).register();
  register("./module-hooks.js", import.meta.url);
  const module = await import(pathToFileURL(path).href).catch((error) => {
    const frames = String(error?.stack).split("\n");
    const where = frames.find(
      (frame) => /^ +at .*[/\\]/.test(frame) && !/node_modules|node:|[/\\]dist[/\\]/.test(frame),
    );
    throw new CliError(
      "INTERNAL",
      [`${path} could not be loaded: ${error?.message ?? error}`, where?.trim() ?? []].flat().join("\n"),
    );
  });
  // CommonJS that was compiled from a module keeps its default export one level down.
  const found = [module.default, module.default?.default].find((each) => typeof each?.handler === "function");
  if (found) return found;
  throw new CliError(
    "USAGE",
    `${path} has no agent as its default export`,
    "End it with: export default agent(profile, handler). Run a program that calls serve itself with node or tsx.",
  );
}
