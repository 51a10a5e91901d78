// A method's google.api.http option: where in a REST request each field travels.
import type { DescMethod } from "@bufbuild/protobuf";
import type { FieldModel, MessageModel } from "./model.js";
import { cannotHandle } from "./refusals.js";
import { isSingular } from "./scalars.js";

export interface HttpRuleModel {
  verb: string;
  /** The path template, its variables under their JSON names. */
  path: string;
  variables: FieldModel[];
  /** `*`, or the JSON name of the field that the body holds. */
  body?: string;
}

interface HttpRuleOption {
  pattern: { case?: string; value?: unknown };
  body: string;
  responseBody: string;
  additionalBindings: HttpRuleOption[];
}

export function httpRulesOf(
  option: HttpRuleOption | undefined,
  input: MessageModel,
  method: DescMethod,
): HttpRuleModel[] {
  if (!option?.pattern.case) return [];
  return [option, ...option.additionalBindings].map((rule) => httpRuleOf(rule, input, method));
}

/** Whether a query string can carry the field (section 11.5). */
export function fitsQuery({ desc, value }: FieldModel): boolean {
  const flat = value.kind === "scalar" || value.kind === "enum" || value.name === "timestamp";
  return flat && desc.fieldKind !== "map";
}

/** The REST binding takes a path's segments for strings, which is how JSON spells these types too. */
function fitsPath(field: FieldModel): boolean {
  const { kind, name } = field.value;
  return isSingular(field) && (kind === "enum" || (kind === "scalar" && /string|64$/.test(name)));
}

function httpRuleOf(rule: HttpRuleOption, input: MessageModel, method: DescMethod): HttpRuleModel {
  const { case: verb, value: template } = rule.pattern;
  if (!verb || typeof template !== "string") throw cannotHandle(method, "its HTTP rule has a custom verb");
  if (template.includes("**")) throw cannotHandle(method, "its HTTP rule has ** in its path");
  if (rule.responseBody) throw cannotHandle(method, "its HTTP rule has a response_body");
  const named = (name: string): FieldModel => {
    const field = input.fields.find((each) => each.desc.name === name);
    if (!field) throw cannotHandle(method, `its HTTP rule names ${name}, which is not a direct field of ${input.name}`);
    return field;
  };

  const variables: FieldModel[] = [];
  const path = template.replace(/\{([\w.]+)(=[^}]+)?\}/g, (_, name: string, pattern = "=*") => {
    const field = named(name);
    if (!fitsPath(field))
      throw cannotHandle(field.desc, "a path variable must be a string, an enum or a 64-bit integer");
    variables.push(field);
    return `{${field.json}${pattern === "=*" ? "" : pattern}}`;
  });

  const body = rule.body === "" || rule.body === "*" ? rule.body : named(rule.body).json;
  const lost = body !== "*" && input.fields.find((field) => field.json !== body && !fitsQuery(field));
  if (lost) {
    const request = `${verb.toUpperCase()} ${template}`;
    throw cannotHandle(lost.desc, `${request} would need it in the query, which holds no objects (section 11.5)`);
  }
  return { verb: verb.toUpperCase(), path, variables, ...(body && { body }) };
}
