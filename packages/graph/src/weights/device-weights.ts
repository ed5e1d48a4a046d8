import type { Client, Executable, Program, Tensor } from '@tensorport/core';
import { isTurnOver, paced, type Steps } from '@tensorport/core/backend';
import { is, type Value, type Weight } from '../ir/value.js';
import { ancestry } from '../ir/walk.js';
import { writeSteps } from '../steps/write.js';
import { Memo } from './memo.js';
import { placeWeight } from './place.js';

/** Writes a program for the client, from some values to others, none of whose sizes varies. */
export type ProgramWriter = (inputs: readonly Value[], outputs: readonly Value[]) => Steps<Program>;

/** How to make a constant: the structure of its computation, and the weights that it takes. */
interface Recipe {
  readonly structure: string;
  readonly weights: readonly Weight[];
}

/** One constant that is still to be made. */
interface Derivation extends Recipe {
  readonly key: string;
  readonly value: Value;
}

interface Entry {
  readonly key: string;
  readonly tensor: Promise<Tensor>;
}

/** A program's constants. They last at least until `release`, or until the weights are disposed. */
export interface Constants {
  readonly tensors: readonly Tensor[];
  release(): void;
}

/** The most weights that one run takes, unless a single constant needs more. */
const MOST_BATCH_BYTES = 32 << 20;
/** Where a program costs no compile, runs take less, so that less is resident in both forms. */
const LEAST_BATCH_BYTES = 8 << 20;
const BATCH_COUNT = 16;

/**
 * A model's constants on the device. Each is made once, however many traces and variants use it. One may
 * depend on a call's values, so those that nothing uses any more must go.
 */
export class DeviceWeights {
  readonly #client: Client;
  readonly #write: ProgramWriter;
  readonly #ids = new WeakMap<Weight, number>();
  readonly #tensors = new Memo<string, Tensor>();
  /** The keys of the constants of each program that has not released them. */
  readonly #claims = new Set<readonly string[]>();
  #idCount = 0;
  /** That of the last batch's weights, which ends after all before it. */
  #eviction: Promise<unknown> | undefined;
  #evictingBytes = 0;

  constructor(client: Client, write: ProgramWriter) {
    this.#write = write;
    this.#client = client;
  }

  /** The tensors for values that depend on weights alone. Calls must not overlap. */
  async materialize(values: readonly Value[]): Promise<Constants> {
    // These are copied on another thread while the others' programs are written and loaded.
    const placed = await paced(this.#startPlacing(values));
    const derived = await this.#derive(values.filter((value) => !is(value, 'weight')));
    const keys: string[] = [];
    const tensors: Tensor[] = [];
    for (const value of values) {
      const { key, tensor } = (placed.get(value) ?? derived.get(value)) as Entry;
      keys.push(key);
      tensors.push(await tensor);
    }
    this.#claims.add(keys);
    // Not at a release: the compile after one that was aborted wants the same constants.
    await paced(this.#freeUnclaimed());
    return { tensors, release: () => void this.#claims.delete(keys) };
  }

  dispose(): Promise<void> {
    return this.#tensors.dispose();
  }

  *#freeUnclaimed(): Steps {
    const unclaimed = new Set(this.#tensors.keys());
    for (const keys of this.#claims) {
      for (const key of keys) unclaimed.delete(key);
      if (unclaimed.size === 0) return;
      if (isTurnOver()) yield;
    }
    for (const key of unclaimed) this.#tensors.delete(key);
  }

  *#startPlacing(values: readonly Value[]): Steps<Map<Value, Entry>> {
    const entries = new Map<Value, Entry>();
    for (const value of values) {
      if (!is(value, 'weight')) continue;
      const { weight } = value.operation;
      const key = this.#keyOf([weight]);
      entries.set(value, {
        key,
        tensor: this.#tensors.get(key, () => placeWeight(this.#client, weight)),
      });
      if (isTurnOver()) yield;
    }
    return entries;
  }

  async #derive(values: readonly Value[]): Promise<Map<Value, Entry>> {
    const keys = new Map<Value, string>();
    const missing = new Map<string, Derivation>();
    for (const value of values) {
      const recipe = await paced(recipeFor(value));
      const key = this.#keyOf(recipe.weights) + recipe.structure;
      keys.set(value, key);
      if (!this.#tensors.find(key)) missing.set(key, { ...recipe, key, value });
    }
    const programs = new Memo<string, Executable>();
    try {
      const { batches, batchBytes } = this.#split([...missing.values()]);
      for (const batch of batches) {
        await this.#evict(await this.#make(batch, programs), batchBytes);
      }
    } finally {
      await programs.dispose();
    }
    const entryOf = (key: string): Entry => ({
      key,
      tensor: this.#tensors.find(key) as Promise<Tensor>,
    });
    return new Map([...keys].map(([value, key]) => [value, entryOf(key)]));
  }

  #split(derivations: readonly Derivation[]): { batches: Derivation[][]; batchBytes: number } {
    const compiles = !this.#client.formats.includes('steps');
    const share = compiles ? Infinity : bytesIn(derivations) / BATCH_COUNT;
    const batchBytes = Math.min(Math.max(share, LEAST_BATCH_BYTES), MOST_BATCH_BYTES);
    // Where a run costs more than a program, none is worth repeating.
    const groups = compiles ? byStructure(derivations) : derivations.map((one) => [one]);
    return { batches: batchesOf(groups, batchBytes), batchBytes };
  }

  /** Gives the weights that it has read. */
  async #make(batch: readonly Derivation[], programs: Memo<string, Executable>): Promise<Weight[]> {
    const values = batch.map(({ value }) => value);
    const leaves = await paced(weightsBehind(values));
    const weights = leaves.map(({ operation }) => operation.weight);
    const written = await paced(this.#write(leaves, values));
    const originals = new Memo<Weight, Tensor>();
    try {
      const [program, ...inputs] = await Promise.all([
        programs.get(written.source as string, () => this.#client.compile(written)),
        ...weights.map((weight) => originals.get(weight, () => placeWeight(this.#client, weight))),
      ]);
      const made = await program.run(inputs);
      for (const [at, { key }] of batch.entries()) {
        await this.#tensors.get(key, async () => made[at] as Tensor);
      }
    } finally {
      await originals.dispose();
    }
    return weights;
  }

  /** It goes on beside later batches, but only so far that few weights are resident in both forms. */
  async #evict(weights: readonly Weight[], batchBytes: number): Promise<void> {
    if (this.#evictingBytes > batchBytes) await this.#eviction;
    const byteLength = weights.reduce((sum, { bytes }) => sum + bytes.length, 0);
    this.#evictingBytes += byteLength;
    this.#eviction = Promise.all(weights.map((weight) => weight.evict?.())).then(() => {
      this.#evictingBytes -= byteLength;
    });
  }

  #keyOf(weights: readonly Weight[]): string {
    for (const weight of weights)
      if (!this.#ids.has(weight)) this.#ids.set(weight, this.#idCount++);
    return weights.map((weight) => this.#ids.get(weight)).join();
  }
}

function* recipeFor(value: Value): Steps<Recipe> {
  const leaves = yield* weightsBehind([value]);
  const { source: structure } = yield* writeSteps(leaves, [value]);
  return { structure, weights: leaves.map(({ operation }) => operation.weight) };
}

function* weightsBehind(values: readonly Value[]): Steps<Value<'weight'>[]> {
  return (yield* ancestry(values)).filter((source) => is(source, 'weight'));
}

function byStructure(derivations: readonly Derivation[]): Derivation[][] {
  const uses = new Map<string, Derivation[]>();
  for (const derivation of derivations) {
    const alike = uses.get(derivation.structure) ?? [];
    alike.push(derivation);
    uses.set(derivation.structure, alike);
  }
  return [...uses.values()];
}

/**
 * Splits the work into runs of a few programs, since each compile has a fixed cost. The layers of a
 * model are alike, so recipes repeat. Those that repeat equally often share a program, which runs
 * that many times, and no recipe is compiled twice.
 */
function batchesOf(groups: readonly Derivation[][], batchBytes: number): Derivation[][] {
  const programs: { runs: Derivation[][]; byteLength: number }[] = [];
  for (const alike of groups) {
    const byteLength = bytesIn(alike.slice(0, 1));
    const program = programs.find(
      (other) => other.runs.length === alike.length && other.byteLength + byteLength <= batchBytes,
    );
    if (program) {
      program.byteLength += byteLength;
      for (const [at, derivation] of alike.entries()) program.runs[at]?.push(derivation);
    } else programs.push({ runs: alike.map((derivation) => [derivation]), byteLength });
  }
  return programs.flatMap(({ runs }) => runs);
}

function bytesIn(batch: readonly Derivation[]): number {
  return batch.flatMap(({ weights }) => weights).reduce((sum, { bytes }) => sum + bytes.length, 0);
}
