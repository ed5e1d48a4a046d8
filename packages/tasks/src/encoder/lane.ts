// Takes the texts of many calls in rounds. Those of one length are one run, and a round's runs start together.

import type { Encoded } from './encoder.js';
import type { Batch, Runner } from './runner.js';

/** Enough rows for a dense step's full speed, and few enough that their states stay near the cores. */
const ROUND_TOKENS = 1024;
/** One round is prepared and read while another computes. */
const MOST_ROUNDS = 2;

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
    this.#startSoon();
  }

  /** The calls of this turn of the event loop join in meanwhile. */
  #startSoon(): void {
    if (this.#isDue || this.#calls.size === 0 || this.#roundCount === MOST_ROUNDS) return;
    this.#isDue = true;
    setImmediate(async () => {
      this.#isDue = false;
      this.#roundCount++;
      const runs = this.#takeRound().map((entries) => this.#run(entries));
      this.#startSoon();
      await Promise.all(runs);
      this.#roundCount--;
      this.#startSoon();
    });
  }

  /** A call that does not fit goes to the end of the line. */
  #takeRound(): Entry[][] {
    const runs = new Map<number, Entry[]>();
    let room = ROUND_TOKENS;
    for (const call of this.#calls) {
      if (room <= 0) break;
      this.#calls.delete(call);
      while (room > 0 && call.waiting.length > 0) {
        const at = call.waiting.pop() as number;
        const { length } = (call.texts[at] as Encoded).tokens;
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
