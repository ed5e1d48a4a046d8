// Writes a file's splits as the nodes of a `Forest`, which only ask whether a feature lies above a threshold.
// A test for equality or membership becomes a binary search among the edges of its set's members.

import type { Steps } from '@tensorport/core/backend';
import { badFile, tooMuch } from '@tensorport/graph';
import type { Forest } from '@tensorport/graph/ir';
import { type Reals, table } from '../lists.js';
import { forEach, ITEMS_PER_STEP, MODE, type Splits, zeroIntegers, zerosLike } from './listing.js';

export interface Layout extends Pick<Forest, 'columns' | 'roots' | 'thresholds' | 'links'> {
  readonly depth: number;
  /** How many features a row needs. */
  readonly featureCount: number;
}

/** The kernel takes twice a feature as an int32. */
const MAX_FEATURE = 2 ** 30 - 1;
/** They are kept in a `Map`, and a feature has at most two. */
const MAX_COLUMNS = 2 ** 22;
/** In `#heights`, of a split that has been written while what lies below it has not. */
const OPEN = -1;

export function* layOut(splits: Splits): Steps<Layout> {
  const { modes, roots } = splits;
  const parents = zeroIntegers(modes.length);
  const adopt = (child: number): void => {
    if (child >= 0) (parents[child] as number)++;
  };
  let room = roots.length;
  yield* forEach(roots.length, (tree) => adopt(roots[tree] as number));
  yield* forEach(modes.length, (split) => {
    const mode = modes[split] as number;
    if (mode === MODE.LEAF) return;
    adopt(splits.ifTrue[split] as number);
    adopt(splits.ifFalse[split] as number);
    const members = mode === MODE.BRANCH_MEMBER ? (splits.setOf?.(split).length ?? 0) : 1;
    room += mode < MODE.BRANCH_EQ ? 2 : 4 * members + 2;
  });
  const writer = new NodeWriter(splits, parents, room);
  while (writer.writeSome()) yield;
  return writer.result();
}

/** Goes depth first, so that a path's nodes lie near one another. */
class NodeWriter {
  readonly #splits: Splits;
  readonly #parents: Int32Array;
  readonly #thresholds: Reals;
  readonly #links: Int32Array;
  /** For each split, the node that it was first written as, and the most steps from there to a leaf. */
  readonly #places: Int32Array;
  readonly #heights: Int32Array;
  /** By twice their feature, plus 1 if NaN counts as least. */
  readonly #columns = new Map<number, number>();
  /**
   * Pairs of a node and the child to write there. Beneath those of one split lie its two children,
   * the steps that lead to them, and its own complement.
   */
  readonly #pending: number[] = [];
  #count: number;
  #begunTrees = 0;
  #depth = 1;
  #featureCount = 0;

  constructor(splits: Splits, parents: Int32Array, room: number) {
    this.#splits = splits;
    this.#parents = parents;
    this.#thresholds = zerosLike(splits.thresholds, room);
    this.#links = zeroIntegers(3 * room);
    this.#places = zeroIntegers(parents.length);
    this.#heights = zeroIntegers(parents.length);
    this.#count = splits.roots.length;
  }

  /** Gives whether more remains. */
  writeSome(): boolean {
    const [pending, { roots }] = [this.#pending, this.#splits];
    for (let step = 0; step < ITEMS_PER_STEP; step++) {
      if (pending.length === 0) {
        if (this.#begunTrees === roots.length) return false;
        pending.push(roots[this.#begunTrees] as number, this.#begunTrees++);
      }
      const node = this.#pop();
      if (node < 0) this.#close(~node);
      else this.#write(node, this.#pop());
    }
    return true;
  }

  result(): Layout {
    const keys = this.#columns.size > 0 ? [...this.#columns.keys()] : [0];
    const columns = Int32Array.from(keys.flatMap((key) => [key >> 1, key & 1]));
    return {
      columns: table(columns, [keys.length, 2]),
      roots: table(new Int32Array(this.#begunTrees).map((_, tree) => tree)),
      thresholds: table(this.#thresholds.subarray(0, this.#count)),
      links: table(this.#links.subarray(0, 3 * this.#count), [this.#count, 3]),
      depth: this.#depth,
      featureCount: Math.max(this.#featureCount, 1),
    };
  }

  #pop(): number {
    return this.#pending.pop() as number;
  }

  #write(node: number, child: number): void {
    if (child < 0) {
      this.#set(node, Number.NaN, false, ~child, node);
    } else if (this.#heights[child] === 0) {
      this.#heights[child] = OPEN;
      this.#places[child] = node;
      if ((this.#splits.modes[child] as number) < MODE.BRANCH_EQ) this.#compare(node, child);
      else this.#search(node, child);
    } else this.#copy(node, child);
  }

  /** A split that several lead to shares what lies below it. */
  #copy(node: number, split: number): void {
    if (this.#heights[split] === OPEN) throw badFile(`the node at ${split} leads back to itself`);
    const place = this.#places[split] as number;
    this.#thresholds[node] = this.#thresholds[place] as number;
    this.#links.copyWithin(3 * node, 3 * place, 3 * place + 3);
  }

  #close(split: number): void {
    const steps = this.#pop();
    const height = steps + Math.max(this.#heightOf(this.#pop()), this.#heightOf(this.#pop()));
    this.#heights[split] = height;
    this.#depth = Math.max(this.#depth, height);
  }

  #heightOf(child: number): number {
    return child < 0 ? 0 : (this.#heights[child] as number);
  }

  #compare(node: number, split: number): void {
    const { modes, thresholds, passesMissing, ifTrue, ifFalse } = this.#splits;
    const mode = modes[split];
    const threshold = thresholds[split] as number;
    // Nothing passes a comparison with NaN, as nothing lies below minus infinity.
    const isVoid = Number.isNaN(threshold);
    const passesBelow = isVoid || mode === MODE.BRANCH_LEQ || mode === MODE.BRANCH_LT;
    const isAboveAtIt = isVoid || mode === MODE.BRANCH_LT || mode === MODE.BRANCH_GTE;
    const column = this.#columnOf(split, (passesMissing[split] === 1) === passesBelow);
    const pair = this.#fork(node, isVoid ? -Infinity : threshold, isAboveAtIt, column);
    const below = (passesBelow ? ifTrue : ifFalse)[split] as number;
    const above = (passesBelow ? ifFalse : ifTrue)[split] as number;
    this.#pending.push(below, above, 1, ~split, above, pair + 1, below, pair);
  }

  /** The edges part the numbers into ranges, of which every other one holds a member. */
  #search(node: number, split: number): void {
    const { members, inside, outside, holdsMissing } = this.#setOf(split);
    const edgeCount = Math.max(2 * members.length + Number(holdsMissing), 1);
    // An edge after the members lies above infinity, where only NaN can be.
    const column = this.#columnOf(split, !holdsMissing);
    this.#pending.push(inside, outside, 32 - Math.clz32(edgeCount), ~split);
    const bisect = (at: number, first: number, last: number): void => {
      if (first === last) return void this.#pending.push(first % 2 === 1 ? inside : outside, at);
      const edge = (first + last) >> 1;
      const member = members[edge >> 1];
      const pair = this.#fork(
        at,
        member ?? Infinity,
        member !== undefined && edge % 2 === 0,
        column,
      );
      bisect(pair, first, edge);
      bisect(pair + 1, edge + 1, last);
    };
    bisect(node, 0, edgeCount);
  }

  #setOf(split: number): Membership {
    const { modes, thresholds, passesMissing, ifTrue, ifFalse } = this.#splits;
    const passed = ifTrue[split] as number;
    let failed = ifFalse[split] as number;
    const own = modes[split] === MODE.BRANCH_MEMBER ? this.#splits.setOf?.(split) : undefined;
    const listed = own ? [...own] : [thresholds[split] as number];
    if (modes[split] === MODE.BRANCH_NEQ) {
      return { members: sorted(listed), inside: failed, outside: passed, holdsMissing: false };
    }
    let holdsMissing = passesMissing[split] === 1;
    for (; this.#continues(failed, split); failed = ifFalse[failed] as number) {
      listed.push(thresholds[failed] as number);
      holdsMissing ||= passesMissing[failed] === 1;
    }
    return { members: sorted(listed), inside: passed, outside: failed, holdsMissing };
  }

  /** Converters spell a set of categories as a chain of tests for equality. */
  #continues(next: number, split: number): boolean {
    const { modes, features, ifTrue } = this.#splits;
    return (
      next >= 0 &&
      this.#parents[next] === 1 &&
      modes[next] === MODE.BRANCH_EQ &&
      features[next] === features[split] &&
      ifTrue[next] === ifTrue[split]
    );
  }

  #columnOf(split: number, isMissingLeast: boolean): number {
    const feature = this.#splits.features[split] as number;
    const key = 2 * feature + Number(isMissingLeast);
    const known = this.#columns.get(key);
    if (known !== undefined) return known;
    if (feature < 0 || feature > MAX_FEATURE) throw badFile(`it cannot test feature ${feature}`);
    if (this.#columns.size === MAX_COLUMNS)
      throw tooMuch(`it tests over ${MAX_COLUMNS / 2} features`);
    this.#featureCount = Math.max(this.#featureCount, feature + 1);
    return this.#columns.set(key, this.#columns.size).size - 1;
  }

  /** Makes `node` a test, and gives the first of its two new children. */
  #fork(node: number, threshold: number, isAboveAtIt: boolean, column: number): number {
    this.#set(node, threshold, isAboveAtIt, column, this.#count);
    this.#count += 2;
    return this.#count - 2;
  }

  #set(node: number, threshold: number, isAboveAtIt: boolean, column: number, child: number): void {
    this.#thresholds[node] = threshold;
    this.#links[3 * node] = Number(isAboveAtIt);
    this.#links[3 * node + 1] = column;
    this.#links[3 * node + 2] = child;
  }
}

/** A test for equality or membership, and where each outcome leads. */
interface Membership {
  readonly members: Float64Array;
  readonly holdsMissing: boolean;
  readonly inside: number;
  readonly outside: number;
}

/** Each number once. */
function sorted(listed: readonly number[]): Float64Array {
  return Float64Array.from(listed)
    .sort()
    .filter((x, at, all) => !Number.isNaN(x) && x !== all[at - 1]);
}
