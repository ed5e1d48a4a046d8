// Chooses the capacities that a program is compiled for.

import { DTYPES, type Steps } from '@tensorport/core/backend';
import { type Dim, type Expression, isNumber } from '../ir/dim.js';
import { type Fact, Sizes } from '../ir/scope.js';
import { is, sizeOf, type Value } from '../ir/value.js';
import { ancestry } from '../ir/walk.js';
import { canonical, elementsIn, factsBehind, type Layout } from './layout.js';
import { bucketOf, PADDING } from './policy.js';
import { exactSizesOf } from './rules.js';

/** How much room to leave: a bucket's, none but with smaller calls served, or none at all. */
export type Room = 'bucket' | 'tight' | 'exact';

/** The sizes of one program, and the layouts that it can have. */
export class Sizing {
  /** Each size in a shape that may vary, with the facts behind it. */
  readonly #sizes = new Map<Expression, readonly number[]>();
  /** How many values have each shape, and how many of those a kernel fills, which skips padding. */
  readonly #shapes = new Map<string, { shape: readonly Dim[]; count: number; skipping: number }>();
  readonly #exactFacts = new Set<number>();
  /** The size of each input that the program appends to, as a decoder does, and that of the result. */
  readonly #growing = new Map<number, Expression>();

  static *of(outputs: readonly Value[]): Steps<Sizing> {
    const sizing = new Sizing();
    yield* sizing.#learnAll(outputs);
    return sizing;
  }

  /** A fact that has a length in `stored` gets that as its capacity, where it may have any. */
  layoutFor(sizes: Sizes, room: Room, stored?: ReadonlyMap<number, number>): Layout {
    const pins = new Map<number, Fact>();
    const roomy = sizes.facts.map((fact, position) => {
      const capacity = this.#capacityOfFact(position, sizes, room, stored?.get(position));
      if (!capacity) pins.set(position, fact);
      return capacity || fact;
    });
    const atCapacity = new Sizes(roomy);
    const capacities = new Map<Expression, number>();
    for (const [size, facts] of this.#sizes) {
      if (facts.every((position) => pins.has(position))) continue;
      // A difference may shrink as its facts grow.
      const [natural, needed] = [atCapacity.of(size), sizes.of(size)];
      capacities.set(size, natural >= needed && natural > 0 ? natural : bucketOf(needed));
    }
    // The result then has the input's capacity, and feeds the next call as it is.
    for (const [position, total] of room === 'bucket' ? this.#growing : []) {
      const capacity = roomy[position] as number;
      if (!pins.has(position) && capacity >= sizes.of(total)) capacities.set(total, capacity);
    }
    return { key: `${[...pins].join(';')}|${[...capacities.values()]}`, pins, capacities };
  }

  /** A measure of the work in a run: how many elements it computes. */
  work(layout: Layout, sizes: Sizes): number {
    let total = 0;
    for (const { shape, count, skipping } of this.#shapes.values()) {
      total +=
        (count - skipping) * elementsIn(shape, sizes, layout) + skipping * elementsIn(shape, sizes);
    }
    return total;
  }

  /** How many elements all of a run's values have room for. */
  footprint(layout: Layout, sizes: Sizes): number {
    let total = 0;
    for (const { shape, count } of this.#shapes.values())
      total += count * elementsIn(shape, sizes, layout);
    return total;
  }

  /** False for a fact that is taken as it is. */
  #capacityOfFact(
    position: number,
    sizes: Sizes,
    room: Room,
    stored: number | undefined,
  ): number | false {
    const fact = sizes.facts[position];
    if (!isNumber(fact) || !Number.isSafeInteger(fact) || fact < 1) return false;
    if (this.#exactFacts.has(position)) return false;
    const total = this.#growing.get(position);
    if (stored !== undefined && !total) return fact > 1 && stored !== fact && stored;
    if (room === 'exact') return false;
    if (room === 'tight') return fact > 1 && fact;
    return PADDING.capacityFor({ size: fact, position, grown: total && sizes.of(total) }) ?? false;
  }

  *#learnAll(outputs: readonly Value[]): Steps {
    for (const value of yield* ancestry(outputs, ({ isFixed }) => isFixed)) {
      if (!value.isFixed) this.#learn(value);
      if (is(value, 'scan')) yield* this.#learnAll([value.operation.body.output]);
      yield;
    }
  }

  #learn(value: Value): void {
    const shape = value.shape.map(canonical);
    for (const size of shape) {
      if (!isNumber(size) && !this.#sizes.has(size)) this.#sizes.set(size, factsBehind(size));
    }
    const key = shape.map((size) => (isNumber(size) ? size : `#${size.id}`)).join();
    const alike = this.#shapes.get(key) ?? { shape, count: 0, skipping: 0 };
    this.#shapes.set(key, alike);
    alike.count++;
    if (is(is(value, 'reshape') ? value.operands[0] : value, 'kernel')) alike.skipping++;

    // An input is padded on the host, where these would have to be unpacked first.
    const isPacked = is(value, 'parameter') && DTYPES[value.dtype].bits < 8;
    for (const size of isPacked ? shape : exactSizesOf(value)) {
      for (const position of factsBehind(canonical(size))) this.#exactFacts.add(position);
    }

    if (!is(value, 'concat') || !is(value.operands[0], 'parameter')) return;
    const { axis } = value.operation;
    const [position] = factsBehind(canonical(sizeOf(value.operands[0], axis)));
    const total = shape[axis] as Dim;
    if (position !== undefined && !isNumber(total)) this.#growing.set(position, total);
  }
}
