// Validation against the published JSON Schemas, with ajv rather than our own readers.
import { createRequire } from "node:module";
import { Ajv2020, type ErrorObject, type Options } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { show } from "../outcomes.js";

/** Says each way in which a value departs from one of the schema's types, if it does. */
export type Validator = (type: string, value: unknown) => string | undefined;

/** `file` is under the schemas folder of `@a2a-es/types`. */
export function schemaIn(file: string): { $defs: Record<string, { required?: string[] }> } {
  return createRequire(import.meta.url)(`@a2a-es/types/schemas/${file}`);
}

/** Beyond this many characters only a value's first problem is sought, as finding them all takes quadratic time. */
const LONGEST_SEARCHED = 50_000;
const PROBLEMS_SHOWN = 10;
const LONGEST_OBJECT_SHOWN = 100;

export function validator(file: string): Validator {
  const [first, all] = [errorFinder(file, { allErrors: false }), errorFinder(file, { allErrors: true })];
  return (type, value) => {
    if (first(type, value).length === 0) return undefined;
    const errors = (show(value).length > LONGEST_SEARCHED ? first : all)(type, value);
    const problems = [...new Set(onePerPlace(errors).map((error) => describe(type, error)))];
    const unshown = problems.splice(PROBLEMS_SHOWN).length;
    return problems.join("; ") + (unshown > 0 ? `; and ${unshown} more` : "");
  };
}

/** The schema is loaded when it is first used. */
function errorFinder(file: string, options: Options): (type: string, value: unknown) => ErrorObject[] {
  let ajv: Ajv2020 | undefined;
  return (type, value) => {
    if (!ajv) {
      ajv = new Ajv2020({ ...options, strict: false, verbose: true, validateSchema: false, inlineRefs: false });
      addFormats.default(ajv);
      ajv.addSchema(schemaIn(file), "a2a");
    }
    const validate = ajv.getSchema(`a2a#/$defs/${type}`);
    if (!validate) throw new Error(`${file} has no type ${type}`);
    return validate(value) ? [] : (validate.errors ?? []);
  };
}

/** Each branch of a union reports errors, ahead of the union's own. The deepest is from the branch that was meant. */
function onePerPlace(errors: ErrorObject[]): ErrorObject[] {
  const rank = ({ instancePath, keyword }: ErrorObject): number =>
    keyword === "false schema" || instancePath.endsWith("/kind")
      ? 0
      : instancePath.split("/").length + (keyword === "oneOf" ? 0.5 : 0);
  const kept: ErrorObject[] = [];
  for (const error of errors) {
    const isUnion = error.keyword === "oneOf" || error.keyword === "anyOf";
    const isOutside = ({ instancePath }: ErrorObject): boolean =>
      !`${instancePath}/`.startsWith(`${error.instancePath}/`);
    const branches = isUnion ? kept.splice(kept.findLastIndex(isOutside) + 1) : [];
    kept.push([...branches, error].reduce((best, each) => (rank(each) > rank(best) ? each : best)));
  }
  return kept;
}

function describe(type: string, { instancePath, message, data, keyword, params }: ErrorObject): string {
  const path = type + instancePath.replaceAll(/\/(\d+)/g, "[$1]").replaceAll("/", ".");
  if (keyword === "required") return `${path} lacks ${params.missingProperty}`;
  const problem = `${path} ${keyword === "oneOf" ? "must be exactly one of its kinds" : message}`;
  const isBulky = typeof data === "object" && show(data).length > LONGEST_OBJECT_SHOWN;
  return isBulky ? problem : `${problem}, and is ${show(data)}`;
}
