let latest = 0;
let cached = { milliseconds: 0, text: "" };

/** Microseconds since 1970, never the same twice, so that changes within a millisecond keep their order in a list. */
export function now(): number {
  latest = Math.max(latest + 1, Date.now() * 1000);
  return latest;
}

export function timestampOf(microseconds: number): string {
  const milliseconds = Math.floor(microseconds / 1000);
  if (milliseconds !== cached.milliseconds) cached = { milliseconds, text: new Date(milliseconds).toISOString() };
  return cached.text;
}

/** The earliest time whose timestamp is not before `timestamp`, which is canonical. */
export function earliestAt(timestamp: string): number {
  const finerThanMilliseconds = timestamp.length > "2000-01-01T00:00:00.000Z".length;
  return (Date.parse(timestamp) + (finerThanMilliseconds ? 1 : 0)) * 1000;
}

/** Resolves when `promise` settles, or after `milliseconds` if that comes first. */
export function within(milliseconds: number, promise: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      clearTimeout(timer);
      resolve();
    };
    const timer = setTimeout(done, milliseconds);
    promise.then(done, done);
  });
}

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
