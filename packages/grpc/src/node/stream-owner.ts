// V8 keeps the discarded tables of a session's map of streams until a full collection, and with them nearly every closed
// stream. Listeners that were closures would keep each whole call alive too, and removing them costs nearly as much. So
// all streams share their listeners, and reach their calls through one link, which is cut when they close.
import type { Http2Stream } from "node:http2";

const OWNER = Symbol("owner");

type Owned<Owner> = Http2Stream & { [OWNER]?: Owner };

export function own<Owner>(stream: Owned<Owner>, owner: Owner | undefined): void {
  stream[OWNER] = owner;
}

/** A listener for any number of streams, which tells the owner of each. */
export function relay<Owner, Value = void>(
  tell: (owner: Owner, value: Value) => void,
): (this: Owned<Owner>, value: Value) => void {
  return function (value) {
    const owner = this[OWNER];
    if (owner) tell(owner, value);
  };
}
