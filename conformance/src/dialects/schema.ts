// Validation against the published JSON Schemas, with ajv rather than our own readers.
import { createRequire } from "node:module";
import { Ajv2020, type ErrorObject } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { show } from "../outcomes.js";

/** Says how a value departs from one of the schema's types, if it does. */
export type Validator = (type: string, value: unknown) => string | undefined;

/** `file` is under the schemas folder of `@a2a-es/types`. */
export function schemaIn(file: string): { $defs: Record<string, { required?: string[] }> } {
  return createRequire(import.meta.url)(`@a2a-es/types/schemas/${file}`);
}

/** The schema is loaded when it is first used. */
export function validator(file: string): Validator {
  let ajv: Ajv2020 | undefined;
  return (type, value) => {
    if (!ajv) {
      ajv = new Ajv2020({ strict: false, verbose: true, validateSchema: false, inlineRefs: false });
      addFormats.default(ajv);
      ajv.addSchema(schemaIn(file), "a2a");
    }
    const validate = ajv.getSchema(`a2a#/$defs/${type}`);
    if (!validate) throw new Error(`${file} has no type ${type}`);
    return validate(value) ? undefined : describe(type, validate.errors ?? []);
  };
}

/** Each branch of a union reports an error. The deepest is from the branch that was meant. */
function describe(type: string, errors: ErrorObject[]): string {
  const rank = ({ instancePath, keyword }: ErrorObject): number =>
    keyword === "false schema" || instancePath.endsWith("/kind")
      ? 0
      : instancePath.split("/").length + (keyword === "oneOf" ? 0.5 : 0);
  const { instancePath, message, data, keyword } = errors.reduce((best, each) =>
    rank(each) > rank(best) ? each : best,
  );
  const path = type + instancePath.replaceAll(/\/(\d+)/g, "[$1]").replaceAll("/", ".");
  return `${path} ${keyword === "oneOf" ? "must be exactly one of its kinds" : message}, and is ${show(data)}`;
}
