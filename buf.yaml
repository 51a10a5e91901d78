version: v2
modules:
  - path: proto
  # Google's annotations and error model come from an npm package, so generating needs no network.
  - path: node_modules/google-gax/build/protos
    includes:
      - node_modules/google-gax/build/protos/google/api
      - node_modules/google-gax/build/protos/google/rpc
breaking:
  use:
    - FILE
