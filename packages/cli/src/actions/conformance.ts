import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import * as suite from "@a2a-es/conformance";
import { messageOf } from "../errors.js";
import { say } from "../output/diagnostics.js";
import { safeJson } from "../output/escape.js";
import { warnIfInsecure } from "../remote/command.js";
import { urlOf } from "../remote/reference.js";
import { optionsOf, type RunFlags } from "./conformance-options.js";

interface ConformanceFlags extends RunFlags {
  acts?: string;
  client?: string;
  list?: boolean;
  protoset?: boolean;
  json?: string | true;
  junit?: string;
  html?: string;
  writeBaseline?: string;
  verbose?: boolean;
}

const COULD_NOT_RUN = 2;

export async function conformance(url: string | undefined, flags: ConformanceFlags): Promise<void> {
  if (flags.list) return void process.stdout.write(suite.catalogueReport([...suite.CHECKS, ...suite.CLIENT_CHECKS]));
  if (flags.protoset) return void process.stdout.write(suite.protoset());
  // In `--json URL`, the URL is the agent's rather than a file's.
  if (!url && /^https?:\/\//.test(String(flags.json))) return conformance(String(flags.json), { ...flags, json: true });
  try {
    const report = await run(url, flags);
    await publish(report, flags);
    process.exitCode = report.exitCode;
  } catch (error) {
    say("error", messageOf(error));
    process.exitCode = COULD_NOT_RUN;
  }
}

async function run(url: string | undefined, flags: ConformanceFlags): Promise<suite.Report> {
  // The first interrupt lets the run cancel its tasks. A second finds no handler, and ends the process.
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop.abort());
  const options = { ...optionsOf(flags), ...suite.progressTo(process.stderr), signal: stop.signal };
  warnIfInsecure(flags);
  if (flags.client !== undefined) {
    if (url ?? flags.acts) throw new Error("--client takes neither a URL nor --acts");
    return suite.runClientConformance(flags.client, options);
  }
  if (flags.acts !== undefined) options.checks = await suite.loadActs(flags.acts);
  return url === undefined
    ? suite.testReferenceAgent(options)
    : suite.runConformance(urlOf({ agentCard: url }), options);
}

async function publish(report: suite.Report, flags: ConformanceFlags): Promise<void> {
  const json = (): string => `${safeJson(report, 2)}\n`;
  const jsonToOutput = flags.json === true || flags.json === "-";
  const screen = jsonToOutput ? process.stderr : process.stdout;
  screen.write(suite.terminalReport(report, { color: screen.isTTY && screen.hasColors(), verbose: flags.verbose }));
  if (jsonToOutput) process.stdout.write(json());
  const files = [
    [!jsonToOutput && flags.json, json],
    [flags.junit, suite.junitReport],
    [flags.html, suite.htmlReport],
    // A run that broke off has not seen every failure, and would shorten the list.
    [report.obstacles.length === 0 && flags.writeBaseline, suite.baselineOf],
  ] as const;
  for (const [file, render] of files) {
    if (typeof file !== "string") continue;
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, render(report));
  }
}
