import type { Fields } from "../json.js";
import type { Operation } from "../wire/exchange.js";
import type { GrpcMethod } from "../wire/grpc.js";
import type { RestRouter } from "../wire/rest.js";

/** One way of spelling the protocol. Checks are written in 1.0's shapes, and a dialect carries them to its own. */
export interface Dialect {
  extensionsHeader: string;
  /** The member of a message that holds its parts. */
  partsKey: string;
  /** Undefined for an operation that the dialect lacks. */
  nameOf(operation: Operation): string | undefined;
  write(operation: Operation, params: Fields): Fields;
  /** Puts a payload in 1.0's shapes, mending nothing. */
  read(operation: Operation, payload: unknown): unknown;
  /** How a payload departs from the dialect's own schema, if it does. */
  problemIn(operation: Operation, payload: unknown): string | undefined;
}

/** A dialect that a protobuf service defines, which gives it REST and gRPC. */
export interface ProtoDialect extends Dialect {
  route: RestRouter;
  grpcMethod(operation: Operation): GrpcMethod;
}
