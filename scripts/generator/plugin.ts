// The buf plugin. Its `emit` option picks one of the sets of outputs.ts; buf.gen.yaml runs it once for each.
import { buffer } from "node:stream/consumers";
import { create, createFileRegistry, fromBinary, toBinary } from "@bufbuild/protobuf";
import {
  CodeGeneratorRequestSchema,
  CodeGeneratorResponseSchema,
  FileDescriptorSetSchema,
} from "@bufbuild/protobuf/wkt";
import { createEcmaScriptPlugin } from "@bufbuild/protoplugin";
import { render } from "./outputs.js";
import { SchemaError } from "./refusals.js";

const request = fromBinary(CodeGeneratorRequestSchema, await buffer(process.stdin));
const registry = createFileRegistry(create(FileDescriptorSetSchema, { file: request.protoFile }));

try {
  // Done ahead of the plugin's run, which cannot wait for json-schema-to-typescript or the formatter.
  const files = await render(new URLSearchParams(request.parameter).get("emit") ?? "", registry);
  const plugin = createEcmaScriptPlugin({
    name: "protoc-gen-a2a-es",
    version: "v1",
    generateTs(schema) {
      for (const [name, text] of Object.entries(files)) schema.generateFile(name).print(text.trimEnd());
    },
  });
  process.stdout.write(toBinary(CodeGeneratorResponseSchema, plugin.run({ ...request, parameter: "target=ts" })));
} catch (error) {
  if (!(error instanceof SchemaError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
