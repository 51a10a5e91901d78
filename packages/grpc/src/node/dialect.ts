import type { ErrorCode, OperationName } from "@a2a-es/core";
import { type Dialect, MAX_VALUES, type Route, V1 } from "@a2a-es/core/binding";
import { A2AService } from "@a2a-es/proto";
import { codecs, type MethodCodec } from "@a2a-es/proto/node";
import type { DescService } from "@bufbuild/protobuf";

export interface GrpcDialect extends Dialect {
  readonly service: DescService;
  /** By method name. */
  readonly codecs: Record<string, MethodCodec>;
  /** The error that a status without details stands for, where that depends on the operation. */
  errorCode?(status: string | undefined, method: OperationName): ErrorCode | undefined;
}

export const GRPC_V1: GrpcDialect = { ...V1, service: A2AService, codecs };

export interface GrpcRoute extends Route<GrpcDialect> {
  path: string;
  codec: MethodCodec;
}

export function decodeRequest({ codec }: GrpcRoute, message: Uint8Array): unknown {
  return codec.request.decode(message, MAX_VALUES);
}

export function routesOf(dialects: readonly GrpcDialect[]): GrpcRoute[] {
  return dialects.flatMap((dialect) =>
    dialect.operations.map((operation) => ({
      dialect,
      operation,
      path: `/${dialect.service.typeName}/${operation.name}`,
      codec: dialect.codecs[operation.name] as MethodCodec,
    })),
  );
}
