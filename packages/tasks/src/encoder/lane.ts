// Takes the texts of many calls in rounds. Those of one length are one run, and a round's runs start together.

import type { Encoded } from './encoder.js';
import type { Batch, Runner } from './runner.js';

/** Enough rows for a dense step's full speed, and few enough that their states stay near the cores. */
const ROUND_TOKENS = 1024;
/** One round is prepared and read while another computes. */
const MOST_ROUNDS = 2;
const AHEAD_TOKENS = ROUND_TOKENS / 2;
/** Starting more at once would hold the event loop. */
const MOST_RUNS = 24;

export interface Call {
  readonly texts: readonly Encoded[];
  /** The places of the texts that no round has taken. Those of one length are neighbours, and the last goes first. */
  readonly waiting: number[];
  readonly signal: AbortSignal | undefined;
  give(at: number, row: Float32Array): void;
  /** Also empties `waiting`. */
  fail(error: unknown): void;
}

interface Entry {
  readonly call: Call;
  readonly at: number;
}

function lengthOf({ call, at }: Entry): number {
  return (call.texts[at] as Encoded).tokens.length;
}

export class Lane {
  readonly #runner: Runner;
  readonly #calls = new Set<Call>();
  #roundCount = 0;
  #isDue = false;

  constructor(runner: Runner) {
    this.#runner = runner;
  }

  add(call: Call): void {
    this.#calls.add(call);
    if (this.#isDue) return;
    this.#isDue = true;
    // The other calls of this turn of the event loop join in meanwhile.
    setImmediate(() => {
      this.#isDue = false;
      this.#startRounds();
    });
  }

  /** While a round is under way, texts gather for the next until it ends, or until they fill much of one. */
  #startRounds(): void {
    while (
      this.#roundCount < MOST_ROUNDS &&
      this.#hasWaiting(this.#roundCount === 0 ? 1 : AHEAD_TOKENS)
    ) {
      this.#roundCount++;
      void Promise.all(this.#takeRound().map((entries) => this.#run(entries))).then(() => {
        this.#roundCount--;
        this.#startRounds();
      });
    }
  }

  #hasWaiting(tokenCount: number): boolean {
    let missing = tokenCount;
    for (const call of this.#calls) {
      if (call.waiting.length === 0) this.#calls.delete(call);
      for (const at of call.waiting) {
        missing -= lengthOf({ call, at });
        if (missing <= 0) return true;
      }
    }
    return false;
  }

  /** A call that does not fit goes to the end of the line. */
  #takeRound(): Entry[][] {
    const runs = new Map<number, Entry[]>();
    let room = ROUND_TOKENS;
    const hasRoom = (): boolean => room > 0 && runs.size < MOST_RUNS;
    for (const call of this.#calls) {
      if (!hasRoom()) break;
      this.#calls.delete(call);
      while (hasRoom() && call.waiting.length > 0) {
        const at = call.waiting.pop() as number;
        const length = lengthOf({ call, at });
        const key = this.#runner.takesBatches ? length : runs.size;
        if (!runs.get(key)?.push({ call, at })) runs.set(key, [{ call, at }]);
        room -= length;
      }
      if (call.waiting.length > 0) this.#calls.add(call);
    }
    return [...runs.values()];
  }

  /** If a run that calls share fails, each tries alone. */
  async #run(entries: readonly Entry[]): Promise<void> {
    const calls = new Set(entries.map(({ call }) => call));
    const [owner] = calls.size === 1 ? calls : [];
    try {
      const texts = entries.map(({ call, at }) => call.texts[at]) as unknown as Batch;
      const rows = await this.#runner.run(texts, owner?.signal);
      const width = rows.length / entries.length;
      for (const [row, { call, at }] of entries.entries()) {
        call.give(at, rows.slice(row * width, (row + 1) * width));
      }
    } catch (error) {
      if (owner) return owner.fail(error);
      await Promise.all(
        [...calls].map((own) => this.#run(entries.filter(({ call }) => call === own))),
      );
    }
  }
}
