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
  # Options for other languages' generators mean nothing here.
  except:
    - FILE_SAME_CSHARP_NAMESPACE
    - FILE_SAME_GO_PACKAGE
    - FILE_SAME_JAVA_MULTIPLE_FILES
    - FILE_SAME_JAVA_OUTER_CLASSNAME
    - FILE_SAME_JAVA_PACKAGE
    - FILE_SAME_OBJC_CLASS_PREFIX
    - FILE_SAME_PHP_NAMESPACE
    - FILE_SAME_RUBY_PACKAGE
    - FILE_SAME_SWIFT_PREFIX
