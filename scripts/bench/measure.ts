// Times two sides against each other in alternating rounds, so that a busy machine slows both alike.
const ROUNDS = 5;
const ROUND_MS = 400;
/** Long enough for the JIT to settle on either side. */
const WARM_UP_MS = 2000;

export interface Side {
  /** One operation, which throws if its result is wrong. */
  operation(): Promise<unknown>;
  /** The CPU time so far of the process being measured, in microseconds. */
  cpu(): Promise<number>;
}

export interface Figures {
  /** Microseconds of CPU per operation: the median of the rounds. */
  cpu: number;
  /** Latencies in milliseconds. */
  p50: number;
  p99: number;
}

/** Keeps `inFlight` operations going while `more` says so, and gives each one's latency. */
export async function load(
  operation: () => Promise<unknown>,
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

function loadFor(milliseconds: number, side: Side, inFlight: number): Promise<number[]> {
  const end = performance.now() + milliseconds;
  return load(side.operation, inFlight, (started) => started < inFlight || performance.now() < end);
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] as number;
}

export async function compare(sides: Side[], inFlight: number): Promise<Figures[]> {
  const samples = sides.map((side) => ({ side, cpu: [] as number[], latencies: [] as number[][] }));
  for (const side of sides) await loadFor(WARM_UP_MS, side, inFlight);
  for (let round = 0; round < ROUNDS; round++) {
    for (const { side, cpu, latencies } of samples) {
      const before = await side.cpu();
      const times = await loadFor(ROUND_MS, side, inFlight);
      cpu.push(((await side.cpu()) - before) / times.length);
      latencies.push(times);
    }
  }
  return samples.map(({ cpu, latencies }) => {
    const all = latencies.flat();
    return { cpu: percentile(cpu, 0.5), p50: percentile(all, 0.5), p99: percentile(all, 0.99) };
  });
}
