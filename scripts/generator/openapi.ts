// OpenAPI 3.1 for the REST binding, from the HTTP rules.
import { fitsQuery, type HttpRuleModel } from "./http-rules.js";
import { fieldSchema, jsonSchema, objectSchema, type Schema, valueSchema } from "./json-schema.js";
import { commentOf, type FieldModel, type MethodModel, type Protocol } from "./model.js";

const ERROR_RESPONSE: Schema = {
  description: "A google.rpc.Status. The reason in its ErrorInfo detail names the A2A error.",
  type: "object",
  required: ["error"],
  properties: {
    error: {
      type: "object",
      required: ["code", "message"],
      properties: {
        code: { type: "integer", description: "The HTTP status." },
        status: { type: "string", description: "The gRPC status, by name." },
        message: { type: "string" },
        details: {
          type: "array",
          items: { type: "object", required: ["@type"], properties: { "@type": { type: "string" } } },
        },
      },
    },
  },
};

export function openApi(protocol: Protocol): Schema {
  const paths: Record<string, Schema> = {};
  for (const method of protocol.methods) {
    for (const [index, rule] of method.http.entries()) {
      const operationId = method.desc.name + (index > 0 ? `_${index + 1}` : "");
      const path = flatPath(rule);
      paths[path] = {
        ...paths[path],
        [rule.verb.toLowerCase()]: { operationId, ...operation(method, rule) },
      };
    }
  }
  const header = (name: string, required: boolean, schema: Schema): Schema => ({
    name,
    in: "header",
    required,
    schema,
  });
  const document = {
    openapi: "3.1.0",
    info: { title: "A2A over HTTP+JSON", version: protocol.version, description: commentOf(protocol.service) },
    paths,
    components: {
      schemas: { ...jsonSchema(protocol).$defs, ErrorResponse: ERROR_RESPONSE },
      parameters: {
        Version: header("A2A-Version", true, { type: "string", default: protocol.version }),
        Extensions: header("A2A-Extensions", false, { type: "string", description: "URIs, separated by commas." }),
      },
    },
  };
  return JSON.parse(JSON.stringify(document).replaceAll("#/$defs/", "#/components/schemas/"));
}

/** OpenAPI has no variables that span segments, so in 0.3's `{name=tasks/*}` each `*` becomes a parameter of its own. */
function flatPath({ path }: HttpRuleModel): string {
  return path.replace(/\{\w+=([^}]+)\}/g, "$1").replace(/(\w+)s\/\*/g, "$1s/{$1Id}");
}

function json(schema: Schema): Schema {
  return { "application/a2a+json": { schema }, "application/json": { schema } };
}

function operation(method: MethodModel, rule: HttpRuleModel): Schema {
  const unbound = (field: FieldModel): boolean => !rule.variables.includes(field);
  const parameter = (field: FieldModel, place: string): Schema => {
    const { description, ...schema } = fieldSchema(field);
    return {
      name: field.json,
      in: place,
      description,
      required: place === "path" || field.need === "required",
      schema,
    };
  };
  const query = rule.body === "*" ? [] : method.input.fields.filter(fitsQuery).filter(unbound);
  const bodyField = method.input.fields.find((field) => field.json === rule.body);
  const body = bodyField ? fieldSchema(bodyField) : objectSchema(method.input.fields.filter(unbound));
  const result = valueSchema(method.output);
  return {
    summary: commentOf(method.desc),
    parameters: [
      ...[...flatPath(rule).matchAll(/\{(\w+)\}/g)].map(([, name]) => {
        const field = rule.variables.find((each) => each.json === name);
        return field ? parameter(field, "path") : { name, in: "path", required: true, schema: { type: "string" } };
      }),
      ...query.map((field) => parameter(field, "query")),
      { $ref: "#/components/parameters/Version" },
      { $ref: "#/components/parameters/Extensions" },
    ],
    ...(rule.body && { requestBody: { required: "required" in body, content: json(body) } }),
    responses: {
      200: method.streaming
        ? {
            description: "Events, each with this schema as its data.",
            content: { "text/event-stream": { schema: result } },
          }
        : { description: "Success.", content: json(result) },
      default: { description: "An error.", content: json({ $ref: "#/$defs/ErrorResponse" }) },
    },
  };
}
