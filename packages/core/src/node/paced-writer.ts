import type { Writable } from "node:stream";

const FLUSH_ABOVE = 64 * 1024;

/**
 * Writes a stream's pieces, joining those that are ready together into one write and making the producer wait for a
 * slow reader.
 */
export class PacedWriter<Piece extends { length: number }> {
  #pieces: Piece[] = [];
  #size = 0;
  #closed = false;
  #full: Promise<void> | undefined;
  #resume: (() => void) | undefined;

  constructor(
    private readonly target: Writable,
    private readonly join: (pieces: Piece[]) => Piece,
  ) {
    this.#closed = target.destroyed;
    target.on("drain", () => this.#release());
    target.on("close", () => {
      this.#closed = true;
      this.#release();
    });
  }

  /** Gives a promise when the reader is behind. It rejects once the reader is gone. */
  readonly write = (piece: Piece): Promise<void> | undefined => {
    if (this.#closed) return Promise.reject(new Error("The reader has gone"));
    // From inside a promise job, the next tick comes once no other job is ready: no latency is added.
    if (this.#pieces.push(piece) === 1) process.nextTick(this.flush);
    this.#size += piece.length;
    if (this.#size > FLUSH_ABOVE) this.flush();
    return this.#full;
  };

  readonly flush = (): void => {
    if (this.#pieces.length === 0 || this.#closed || this.target.writableEnded) return;
    if (this.target.write(this.take())) return;
    this.#full ??= new Promise((resolve) => {
      this.#resume = resolve;
    });
  };

  /** What is not written yet, for the caller to end the stream with. */
  take(): Piece {
    const joined = this.#pieces.length === 1 ? (this.#pieces[0] as Piece) : this.join(this.#pieces);
    this.#pieces = [];
    this.#size = 0;
    return joined;
  }

  #release(): void {
    this.#resume?.();
    this.#full = undefined;
  }
}
