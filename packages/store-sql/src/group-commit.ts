import { setImmediate as nextTick } from "node:timers/promises";
import { A2AError } from "@a2a-es/core";

interface Waiting<Job, Result> {
  job: Job;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

interface GroupSetup<Job, Result> {
  /** Does all the jobs or none, and gives their results in order. It throws an `A2AError` for an outage alone. */
  commit(jobs: Job[]): Promise<Result[]>;
  /** Makes a test that is put each waiting job in turn, and says whether it can join the group. */
  admitter?(): (job: Job) => boolean;
}

/** Commits writes in groups, so that they share one flush to disk. Those that arrive during a commit form the next. */
export class GroupCommit<Job, Result> {
  #waiting: Waiting<Job, Result>[] = [];
  #running: Promise<void> | undefined;

  constructor(private readonly setup: GroupSetup<Job, Result>) {}

  add(job: Job): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ job, resolve, reject });
      this.#running ??= this.#run();
    });
  }

  get idle(): Promise<void> | undefined {
    return this.#running;
  }

  async #run(): Promise<void> {
    do {
      // The calls that are ready in this turn of the event loop get to join.
      await nextTick();
      const admits = this.setup.admitter?.();
      const group: Waiting<Job, Result>[] = [];
      for (const each of this.#waiting.splice(0)) (admits?.(each.job) === false ? this.#waiting : group).push(each);
      await this.#commit(group);
    } while (this.#waiting.length > 0);
    this.#running = undefined;
  }

  async #commit(group: Waiting<Job, Result>[]): Promise<void> {
    try {
      const results = await this.setup.commit(group.map(({ job }) => job));
      for (const [index, { resolve }] of group.entries()) resolve(results[index] as Result);
    } catch (error) {
      // In an outage, those who wait would only wait for the same answer.
      if (error instanceof A2AError) for (const { reject } of [...group, ...this.#waiting.splice(0)]) reject(error);
      else if (group.length === 1) group[0]?.reject(error);
      // One bad job must not fail the others.
      else for (const each of group) await this.#commit([each]);
    }
  }
}
