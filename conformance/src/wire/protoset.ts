import { file_lf_a2a_v1_a2a } from "@a2a-es/proto";
import { file_google_rpc_error_details } from "@a2a-es/proto/rpc";
import { file_a2a_v1_a2a } from "@a2a-es/proto/v03";
import { create, type DescFile, toBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";

function withImports(file: DescFile): DescFile[] {
  return [...file.dependencies.flatMap(withImports), file];
}

/** The schemas of both versions in the form that `grpcurl -protoset` reads, for servers that offer no reflection. */
export function protoset(): Uint8Array {
  const files = new Set([file_lf_a2a_v1_a2a, file_a2a_v1_a2a, file_google_rpc_error_details].flatMap(withImports));
  return toBinary(
    FileDescriptorSetSchema,
    create(FileDescriptorSetSchema, { file: [...files].map(({ proto }) => proto) }),
  );
}
