// Finds a function's ties by running it on small inputs of even data, with some axes one longer than
// the rest. Other data follows each input, so a read past its end changes the outcome.

import type { TensorSpec } from '@tensorport/core';
import { dynamicPlaces, type Place, type Tie } from './ties.js';

/** Large enough for most windows and strides. */
const BASE_SIZE = 8;

/** Stands among the inputs for the memory that a run allocates. */
export const SCRATCH = -1;

export interface Trial {
  readonly shapes: readonly (readonly number[])[];
  /** The inputs that other data follows. The rest seem to go on for ever. */
  readonly fenced: readonly number[];
  /** Whether the module's state must be made anew. */
  readonly restarts: boolean;
}

/** A digest of the outputs, or nothing if the run fails. */
type Outcome = string | undefined;
type Attempt = (trial: Trial) => Promise<Outcome>;
type Sizes = ReadonlyMap<Place, number>;
/** Whether an input is long enough with these axes grown, and these set. */
type Test = (grown: readonly Place[], sizes?: Sizes) => Promise<boolean>;

export async function* findTies(
  specs: readonly TensorSpec[],
  attempt: Attempt,
): AsyncGenerator<Tie> {
  const experiments = new Experiments(specs, attempt);
  if (await experiments.prepare()) yield* experiments.ties();
}

class Experiments {
  readonly #specs: readonly TensorSpec[];
  readonly #attempt: Attempt;
  readonly #places: readonly Place[];
  #restarts = false;
  #fenced: readonly number[] = [];

  constructor(specs: readonly TensorSpec[], attempt: Attempt) {
    this.#specs = specs;
    this.#attempt = attempt;
    this.#places = dynamicPlaces(specs);
  }

  /** False if equal sizes give no outcome that can be repeated. */
  async prepare(): Promise<boolean> {
    this.#restarts = !(await this.#isRepeatable());
    if (this.#restarts && !(await this.#isRepeatable())) return false;
    const inputs = [...inputsOf(this.#places), SCRATCH];
    // Such as one whose size is the sum of two others. Nothing is learned about these.
    const tooShort = await this.#overread([], inputs);
    this.#fenced = inputs.filter((input) => !tooShort.includes(input));
    return true;
  }

  async *ties(): AsyncGenerator<Tie> {
    const base = await this.#outcome([]);
    const unchanged = await those(this.#places, async (it) => (await this.#outcome([it])) === base);
    // Two that matter only together, such as those of a minimum, would spoil every other trial.
    const together = await this.#outcome(unchanged);
    // The function ignores what these have in excess, unless a leader takes it there.
    const silent = await those(
      unchanged,
      async (it) =>
        together === base || (await this.#outcome(without(unchanged, [it]))) === together,
    );
    for (const leader of without(this.#places, unchanged)) yield* this.#followers(leader, silent);
  }

  /** Only a read of a fence shows a tie. A function may rightly give less for a shorter input. */
  async *#followers(leader: Place, silent: readonly Place[]): AsyncGenerator<Tie> {
    const grown = [leader, ...silent];
    for (const short of await this.#overread(grown, this.#fenced)) {
      const suffices: Test = (more, sizes) =>
        this.#staysWithin([...grown, ...more], [short], sizes);
      for (const input of short === SCRATCH ? inputsOf(this.#places) : [short]) {
        const axes = without(this.#places, grown).filter((place) => place[0] === input);
        for (const follower of await this.#shortAxes(leader, axes, suffices)) {
          grown.push(follower);
          yield { follower, leader, rule: 'atLeast' };
        }
      }
    }
    if (await this.#staysWithin([leader], this.#fenced)) return;
    for (const input of inputsOf(silent)) {
      const axes = silent.filter((place) => place[0] === input);
      const fenced = this.#fenced.filter((other) => other === input || other === SCRATCH);
      const suffices: Test = (more, sizes) =>
        this.#staysWithin([...without(grown, axes), ...more], fenced, sizes);
      for (const follower of await this.#shortAxes(leader, axes, suffices)) {
        const broadcasts = await suffices(axes, new Map([[follower, 1]]));
        yield { follower, leader, rule: broadcasts ? 'equalOrOne' : 'equal' };
      }
    }
  }

  /** Which of one input's axes must grow with the leader. */
  async #shortAxes(leader: Place, axes: readonly Place[], suffices: Test): Promise<Place[]> {
    if ((await suffices([])) || !(await suffices(axes))) return [];
    const cures = await those(axes, (axis) => suffices([axis]));
    const [outer, inner] = [cures[0], cures.at(-1)];
    if (!outer || !inner) {
      return those(axes, async (axis) => !(await suffices(without(axes, [axis]))));
    }
    // A longer outer axis also hides a read past the end of the last row.
    const flattened = new Map([
      [outer, BASE_SIZE - 1],
      [inner, 2 * BASE_SIZE],
    ]);
    if (outer === inner || !(await suffices([], flattened))) return [inner];
    // The input is read as one row, as in an operation on each element of two of the same shape.
    const rankOf = ([input]: Place) => this.#specs[input]?.shape.length;
    return cures.filter((axis) => axis[1] === leader[1] && rankOf(axis) === rankOf(leader));
  }

  /** Those of `inputs` that are read past their ends. */
  async #overread(grown: readonly Place[], inputs: readonly number[]): Promise<number[]> {
    if (await this.#staysWithin(grown, inputs)) return [];
    return those(inputs, async (input) => !(await this.#staysWithin(grown, [input])));
  }

  async #staysWithin(
    grown: readonly Place[],
    inputs: readonly number[],
    sizes?: Sizes,
  ): Promise<boolean> {
    return (await this.#outcome(grown, sizes, inputs)) === (await this.#outcome(grown, sizes, []));
  }

  async #isRepeatable(): Promise<boolean> {
    const first = await this.#outcome([]);
    return first !== undefined && first === (await this.#outcome([]));
  }

  #outcome(grown: readonly Place[], sizes?: Sizes, fenced = this.#fenced): Promise<Outcome> {
    const shapes = this.#specs.map(({ shape }) => [...shape]);
    for (const place of this.#places) {
      const size = sizes?.get(place) ?? BASE_SIZE + Number(grown.includes(place));
      shapes[place[0]]?.splice(place[1], 1, size);
    }
    return this.#attempt({ shapes: shapes as number[][], fenced, restarts: this.#restarts });
  }
}

function inputsOf(places: readonly Place[]): number[] {
  return [...new Set(places.map(([input]) => input))];
}

function without(places: readonly Place[], others: readonly Place[]): Place[] {
  return places.filter((place) => !others.includes(place));
}

/** Tests one item at a time. */
async function those<T>(items: readonly T[], test: (item: T) => Promise<boolean>): Promise<T[]> {
  const passed: T[] = [];
  for (const item of items) if (await test(item)) passed.push(item);
  return passed;
}
