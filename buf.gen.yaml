version: v2
clean: true
inputs:
  - directory: .
    paths:
      - proto/lf
      - proto/a2a
      - node_modules/google-gax/build/protos/google/rpc/status.proto
      - node_modules/google-gax/build/protos/google/rpc/error_details.proto
plugins:
  # Wire-JSON types, readers and the operation table.
  - local: [node, --import, tsx, scripts/generator/plugin.ts]
    out: packages/types/src/gen
    opt: emit=types
    strategy: all
  # JSON Schema and OpenAPI.
  - local: [node, --import, tsx, scripts/generator/plugin.ts]
    out: packages/types/schemas
    opt: emit=schemas
    strategy: all
  # Wire JSON to protobuf bytes and back.
  - local: [node, --import, tsx, scripts/generator/plugin.ts]
    out: packages/proto/src/gen/codec
    opt: emit=codec
    strategy: all
  # protobuf-es messages and the Connect service.
  - local: protoc-gen-es
    out: packages/proto/src/gen/es
    opt: [target=ts, import_extension=js]
    include_imports: true
  # ts-proto codecs and grpc-js stubs.
  - local: protoc-gen-ts_proto
    out: packages/proto/src/gen/ts-proto
    opt:
      - outputServices=grpc-js
      - env=node
      - esModuleInterop=true
      - importSuffix=.js
      - forceLong=string
      - useExactTypes=false
      - annotateFilesWithVersion=false
    strategy: all
