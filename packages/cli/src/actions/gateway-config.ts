// The gateway's settings as a file.
import { dirname, resolve } from "node:path";
import { isObject } from "@a2a-es/core/binding";
import { nameProblem } from "@a2a-es/gateway";
import { outboundGuard } from "@a2a-es/node";
import { parseDocument } from "yaml";
import { z } from "zod";
import { CliError, messageOf } from "../errors.js";
import { asJson, readText } from "../files.js";

/** A value made by a function that throws to refuse it. */
function made<Input, Output>(schema: z.ZodType<Input>, make: (input: Input) => Output): z.ZodType<Output> {
  return schema.transform((input, context) => {
    try {
      return make(input);
    } catch (error) {
      context.addIssue({ code: "custom", message: messageOf(error) });
      return z.NEVER;
    }
  });
}

/** `${NAME}` stands for an environment variable, which keeps a secret out of the file. */
const text = made(z.string().min(1), (value) =>
  value.replace(/\$\{(\w+)\}/g, (_, name) => {
    if (!process.env[name]) throw new Error(`the environment variable ${name} is not set`);
    return process.env[name];
  }),
);
const texts = z.array(text);
const url = text.pipe(z.url({ protocol: /^https?$/, error: "expected an http or https URL" }));
const port = z.int().min(0).max(65535);
const count = z.int().positive();
const milliseconds = count.max(2 ** 31 - 1);
const allow = z.array(made(text, (entry) => outboundGuard({ allow: [entry] }) && entry));
const check = z.literal(["card", "ping", false]);
const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, "expected a header's name");
const headers = z.record(headerName, text.pipe(z.string().regex(/^[ -~]*$/, "expected printable ASCII")));
const name = z.string().superRefine((value, context) => {
  const message = nameProblem(value);
  if (message) context.addIssue({ code: "custom", message });
});

/** Unknown and empty keys are refused: a misspelt or unfinished rule must not pass for no rule. */
function section<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape).partial();
}

/** Lets a list of one be written as its item. */
const some = z.preprocess((value) => (typeof value === "string" ? [value] : value), texts);

const selector = section({
  names: some,
  q: text,
  tag: some,
  skill: some,
  capability: some,
  inputMode: some,
  outputMode: some,
});
const door = { readers: some, grpcPort: z.union([port, z.literal(false)], "expected a port or false") };
const quota = section({
  rate: z.number().positive(),
  burst: z.number().positive(),
  openStreams: count,
  runningTasks: count,
});

const agent = z.preprocess(
  (value) => (typeof value === "string" ? { url: value } : value),
  section({
    ...door,
    check,
    headers,
    forwardHeaders: z.array(headerName),
    trustedOrigins: z.array(url),
    transport: z.enum(["JSONRPC", "HTTP+JSON", "GRPC"]),
    timeoutMs: milliseconds,
  }).extend({ url }),
);

const router = section({
  ...door,
  description: text,
  owners: some,
  among: selector,
  rules: z.array(z.strictObject({ pattern: made(z.string(), (source) => new RegExp(source, "iu")), to: selector })),
});

const auth = section({
  bearer: z.record(z.string(), text),
  apiKey: z.record(z.string(), text),
  jwt: z.strictObject({ issuer: text, audience: text }),
  tokens: z.boolean(),
}).refine((given) => Object.values(given).some(Boolean), "expected bearer, apiKey, jwt or tokens: true");

/** False or a section. A union of the two would hide what is wrong inside the section. */
const push = z.unknown().transform((value, context) => {
  if (value === false) return false;
  const { data, error } = section({ allow }).safeParse(value);
  for (const issue of error?.issues ?? []) context.addIssue({ ...issue });
  return data ?? z.NEVER;
});

/** Files that the file names are beside it. */
function schemaFor(folder: string) {
  const file = made(text, (path) => readText(resolve(folder, path)));
  const keysIn = (path: string): object => {
    const json = asJson(readText(resolve(folder, path)), path);
    if (isObject(json) && (json.kty || json.keys)) return json;
    throw new Error(`${path} holds neither a JWK nor a JWK set`);
  };
  const keys = made(text, (source) => (/^https?:\/\//.test(source) ? new URL(source) : keysIn(source)));
  return section({
    port,
    host: text,
    publicUrl: url,
    grpcAddress: z.union([text, z.literal(false)]),
    grpcDomain: text,
    store: text,
    retainDays: z.int().min(0),
    maxMessageBytes: count,
    v03: z.boolean(),
    tls: z.strictObject({ key: file, cert: file }),
    cors: z.strictObject({ origins: z.union([z.literal("*"), texts]) }),
    signingKeys: z.array(made(text, keysIn)),
    auth,
    quotas: section({ principal: quota, tenant: quota }),
    agents: z.record(name, agent),
    routers: z.record(name, router),
    registry: section({
      auth,
      allow,
      signedBy: z.array(keys).min(1),
      heartbeatTimeoutMs: milliseconds,
      maxAgentsPerOwner: count,
    }),
    health: section({ check, intervalMs: milliseconds, timeoutMs: milliseconds, failures: count }),
    push,
  });
}

export type GatewayConfig = z.output<ReturnType<typeof schemaFor>>;
export type AuthConfig = z.output<typeof auth>;

export function readGatewayConfig(path: string): GatewayConfig {
  // The errors do not quote the line, which may hold a secret.
  const document = parseDocument(readText(path).replace(/\r\n?/g, "\n"));
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) throw new CliError("USAGE", `${path} is not valid YAML or JSON: ${fault.message.split(/:?\n/)[0]}`);
  // Taking it for no settings would start a gateway that anyone may call.
  if (document.toJS() === null) throw new CliError("USAGE", `${path} is empty`);
  const { data, error } = schemaFor(dirname(path)).safeParse(document.toJS());
  if (data) return data;
  throw new CliError("USAGE", `${path}: ${error.issues.flatMap(problemsIn).join("; ")}`);
}

function problemsIn(issue: z.core.$ZodIssue): string[] {
  const at = (...more: string[]): string => z.core.toDotPath([...issue.path, ...more]) || "the file";
  if (issue.code === "unrecognized_keys") return issue.keys.map((key) => `${at(key)}: there is no such setting`);
  const { message } = (issue.code === "invalid_key" && issue.issues[0]) || issue;
  return [`${at()}: ${message.replace(/^Invalid (input|option): /, "")}`];
}
