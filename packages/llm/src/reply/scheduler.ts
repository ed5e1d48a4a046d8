// Takes all unfinished replies through a decoder together. They join and leave between two steps.

import { giveWay } from '@tensorport/core/backend';
import { tooMuch } from '@tensorport/graph';
import type { Chunk, Decoder, Sequence } from '../decoder/decoder.js';

/** The most sequences in the cache at once. */
const MOST_RUNNING = 64;
/** The tokens of prompts in one step. More would take more memory, and be no quicker. */
const MOST_PROMPT_TOKENS = 256;
const LEAST_PROMPT_TOKENS = 8;
/** While replies stream, a step with a piece of a prompt may take so many times as long as one without. */
const SLOWDOWN = 2;

/** Work on one sequence of tokens. */
export interface Task {
  /** They may grow in `take`. */
  readonly tokens: readonly number[];
  /** For how many of the last tokens it still wants logits. At 0 it leaves. */
  readonly wanted: number;
  /** Says how many of its tokens the cache had, once it first has room there. */
  start?(cachedTokens: number): void;
  /** Takes the next rows of logits, which last until it settles. */
  take(logits: Float32Array): Promise<void> | void;
}

interface Entry {
  readonly task: Task;
  readonly leave: (failure?: { readonly error: unknown }) => void;
  sequence?: Sequence | undefined;
  hasStarted?: boolean;
}

interface Turn extends Chunk {
  readonly entry: Entry;
}

export class Scheduler {
  readonly #decoder: Decoder;
  /** In order of arrival. */
  readonly #entries = new Set<Entry>();
  #runningCount = 0;
  #isStepping = false;
  /** No sequence can start until one leaves. */
  #isFull = false;
  /** One that found no room opens before any other, or short ones could keep it waiting for ever. */
  #nextToOpen: Entry | undefined;
  #stepCount = 0;
  /** The last step with no piece of a prompt took so long. */
  #streamingMs = 0;
  #pieceLength = 2 * LEAST_PROMPT_TOKENS;

  constructor(decoder: Decoder) {
    this.#decoder = decoder;
  }

  /** How many tasks have room in the cache. */
  get runningCount(): number {
    return this.#runningCount;
  }

  /** Settles once the task wants no more and its room is free, or with what a step or `take` threw. */
  run(task: Task): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#entries.add({
        task,
        leave: (failure) => (failure ? reject(failure.error) : resolve()),
      });
      if (!this.#isStepping) void this.#stepAll();
    });
  }

  async #stepAll(): Promise<void> {
    this.#isStepping = true;
    // Replies that were started together take their first step together.
    await giveWay();
    for (this.#dropFinished(); this.#entries.size > 0; this.#dropFinished()) {
      const turns: Turn[] = [];
      try {
        await this.#step(turns);
      } catch (error) {
        const failed = turns.length > 0 ? turns.map(({ entry }) => entry) : [...this.#entries];
        for (const entry of failed) this.#drop(entry, { error });
      }
    }
    this.#isStepping = false;
  }

  async #step(turns: Turn[]): Promise<void> {
    this.#addNextTokens(turns);
    const streaming = turns.length;
    this.#addPrompts(turns, streaming > 0 ? Math.round(this.#pieceLength) : MOST_PROMPT_TOKENS);
    if (turns.length === 0) return;
    const start = performance.now();
    const logits = await this.#decoder.step(turns);
    if (streaming > 0) this.#pace(performance.now() - start, turns.length > streaming);
    for (const [at, { entry, wanted }] of turns.entries()) {
      if (wanted === 0 || entry.task.wanted === 0) continue;
      try {
        await entry.task.take(logits[at] as Float32Array);
      } catch (error) {
        this.#drop(entry, { error });
      }
      await giveWay();
    }
  }

  /** Where the cache is full, the latest arrivals give up their room, and later read their tokens again. */
  #addNextTokens(turns: Turn[]): void {
    const running = [...this.#entries].filter(({ sequence }) => sequence);
    for (const entry of running) {
      while (entry.sequence?.reserve(entry.task.tokens.length) === false) {
        this.#release(running.pop() as Entry);
        this.#isFull = this.#runningCount > 0;
      }
      if (entry.sequence && unreadOf(entry) === 1) turns.push(turnOf(entry, entry.sequence, 1));
    }
  }

  /**
   * A sequence opens only when its turn comes, so that it finds the prompts before it in the cache. The oldest
   * and the shortest go first in turn, so that neither a long prompt nor many short ones hold up the others.
   */
  #addPrompts(turns: Turn[], most: number): void {
    const readers = [...this.#entries].filter((entry) => !entry.sequence || unreadOf(entry) > 1);
    if (this.#stepCount++ % 2 === 1) readers.sort((a, b) => unreadOf(a) - unreadOf(b));
    let left = most;
    for (const entry of readers) {
      if (left === 0) return;
      const sequence = entry.sequence ?? this.#open(entry);
      if (!sequence) continue;
      const length = Math.min(unreadOf(entry), left);
      turns.push(turnOf(entry, sequence, length));
      left -= length;
    }
  }

  #open(entry: Entry): Sequence | undefined {
    if (this.#isFull || this.#runningCount === MOST_RUNNING) return undefined;
    if (this.#nextToOpen && this.#nextToOpen !== entry) return undefined;
    const { task } = entry;
    const sequence = this.#decoder.open(task.tokens.slice(0, -task.wanted));
    if (!sequence.reserve(task.tokens.length)) {
      sequence[Symbol.dispose]();
      if (this.#runningCount === 0) throw tooMuch('the cache has no room for one context');
      this.#isFull = true;
      this.#nextToOpen = entry;
      return undefined;
    }
    this.#nextToOpen = undefined;
    if (!entry.hasStarted) task.start?.(sequence.length);
    this.#runningCount++;
    return Object.assign(entry, { sequence, hasStarted: true }).sequence;
  }

  #pace(ms: number, hasPiece: boolean): void {
    if (!hasPiece) this.#streamingMs = ms;
    else if (this.#streamingMs > 0) {
      const length = this.#pieceLength * Math.min((SLOWDOWN * this.#streamingMs) / ms, 1.25);
      this.#pieceLength = Math.min(Math.max(length, LEAST_PROMPT_TOKENS), MOST_PROMPT_TOKENS);
    }
  }

  #dropFinished(): void {
    for (const entry of this.#entries) if (entry.task.wanted === 0) this.#drop(entry);
  }

  #drop(entry: Entry, failure?: { readonly error: unknown }): void {
    this.#release(entry);
    this.#entries.delete(entry);
    this.#isFull = false;
    if (this.#nextToOpen === entry) this.#nextToOpen = undefined;
    // The next prompt that streaming replies meet starts from a piece that is sure to be brief.
    if (this.#entries.size === 0) this.#pieceLength = 2 * LEAST_PROMPT_TOKENS;
    entry.leave(failure);
  }

  #release(entry: Entry): void {
    if (!entry.sequence) return;
    entry.sequence[Symbol.dispose]();
    entry.sequence = undefined;
    this.#runningCount--;
  }
}

function unreadOf({ task, sequence }: Entry): number {
  return task.tokens.length - (sequence?.length ?? 0);
}

function turnOf(entry: Entry, sequence: Sequence, length: number): Turn {
  const tokens = entry.task.tokens.slice(sequence.length, sequence.length + length);
  const after = unreadOf(entry) - length;
  return { entry, sequence, tokens, wanted: Math.max(entry.task.wanted - after, 0) };
}
