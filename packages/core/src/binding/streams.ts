// Wrappers for streams that cost no generator per event.

/** Waits for a stream's first event, so that a refusal is a failure of the call rather than of the stream. */
export async function begun(events: AsyncIterable<unknown>): Promise<AsyncIterable<unknown>> {
  const iterator = events[Symbol.asyncIterator]();
  let first: IteratorResult<unknown> | undefined = await iterator.next();
  return iterable({
    next() {
      const step = first ? Promise.resolve(first) : iterator.next();
      first = undefined;
      return step;
    },
    return: async () => (await iterator.return?.()) ?? { done: true, value: undefined },
  });
}

/**
 * Calls `onEnd` once, when a call is over: when it fails, when its response is there, or for a stream when that ends,
 * fails or is left.
 */
export async function whenOver(
  result: Promise<unknown>,
  streaming: boolean,
  onEnd: (error?: unknown, response?: unknown) => void,
): Promise<unknown> {
  let over = false;
  const end = (error?: unknown, response?: unknown): void => {
    if (!over) onEnd(error, response);
    over = true;
  };
  const fail = (error: unknown): never => {
    end(error);
    throw error;
  };
  const value = await result.catch(fail);
  if (!streaming) {
    end(undefined, value);
    return value;
  }
  const iterator = (value as AsyncIterable<unknown>)[Symbol.asyncIterator]();
  const pass = (step: IteratorResult<unknown>): IteratorResult<unknown> => {
    if (step.done) end();
    return step;
  };
  return iterable({
    next: () => iterator.next().then(pass, fail),
    async return() {
      end();
      return (await iterator.return?.()) ?? { done: true, value: undefined };
    },
  });
}

function iterable(iterator: AsyncIterator<unknown>): AsyncIterable<unknown> {
  return { [Symbol.asyncIterator]: () => iterator };
}
