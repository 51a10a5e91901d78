// Times two sides against each other in alternating rounds, so that a busy machine slows both alike.
const ROUNDS = 5;
const ROUND_MS = 400;
/** Long enough for the JIT to settle on either side. */
const WARM_UP_MS = 2000;

export interface Round {
  milliseconds: number;
  inFlight: number;
}

/** One operation, which throws if its result is wrong. */
type Operation = () => Promise<unknown>;

/** It has an operation to run here, or runs whole rounds elsewhere and gives their latencies. */
export type Side = ({ operation: Operation } | { load(round: Round): Promise<number[]> }) & {
  /** The CPU time so far of the process being measured, in microseconds. */
  cpu(): Promise<number>;
};

export interface Figures {
  /** Microseconds of CPU per operation: the median of the rounds. */
  cpu: number;
  /** Latencies in milliseconds. */
  p50: number;
  p99: number;
}

/** Keeps `inFlight` operations going while `more` says so, and gives each one's latency. */
export async function load(
  operation: Operation,
  inFlight: number,
  more: (started: number) => boolean,
): Promise<number[]> {
  const latencies: number[] = [];
  let started = 0;
  const worker = async (): Promise<void> => {
    while (more(started++)) {
      const start = performance.now();
      await operation();
      latencies.push(performance.now() - start);
    }
  };
  await Promise.all(Array.from({ length: inFlight }, worker));
  return latencies;
}

export function loadFor(operation: Operation, { milliseconds, inFlight }: Round): Promise<number[]> {
  const end = performance.now() + milliseconds;
  return load(operation, inFlight, (started) => started < inFlight || performance.now() < end);
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] as number;
}

export async function compare(sides: Side[], inFlight: number): Promise<Figures[]> {
  const samples = sides.map((side) => ({ side, cpu: [] as number[], latencies: [] as number[][] }));
  const run = (side: Side, milliseconds: number): Promise<number[]> =>
    "load" in side ? side.load({ milliseconds, inFlight }) : loadFor(side.operation, { milliseconds, inFlight });
  for (const side of sides) await run(side, WARM_UP_MS);
  for (let round = 0; round < ROUNDS; round++) {
    for (const { side, cpu, latencies } of samples) {
      const before = await side.cpu();
      const times = await run(side, ROUND_MS);
      cpu.push(((await side.cpu()) - before) / times.length);
      latencies.push(times);
    }
  }
  return samples.map(({ cpu, latencies }) => {
    const all = latencies.flat();
    return { cpu: percentile(cpu, 0.5), p50: percentile(all, 0.5), p99: percentile(all, 0.99) };
  });
}
