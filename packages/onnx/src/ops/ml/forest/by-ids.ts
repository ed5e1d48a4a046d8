// The lists of TreeEnsembleClassifier and TreeEnsembleRegressor, where a node goes by its own id and its tree's.

import { randomInt } from 'node:crypto';
import { allocateBytes, type Steps } from '@tensorport/core/backend';
import { badFile, quote, unsupported } from '@tensorport/graph';
import type { Attributes } from '../../attributes.js';
import { checkLengths, integersOf, realsOf } from '../lists.js';
import { type Contributions, forEach, type Listing, MODE, zeroIntegers } from './listing.js';

/** So many ids in a row hash to places in a row, which keeps lookups in the cache. */
const RUN_BITS = 10;

/** Finds nodes by their ids. A `Map` holds too few, and its keys would be strings. */
class Directory {
  readonly #trees: ArrayLike<number>;
  readonly #ids: ArrayLike<number>;
  /** One more than the first node with each hash, and than the next after each node. */
  readonly #firsts: Int32Array;
  readonly #nexts: Int32Array;
  readonly #shift: number;
  /** Odd, and unknown to the file, so that it cannot make its ids collide. */
  readonly #treeFactor = randomInt(2 ** 31) * 2 + 1;
  readonly #idFactor = randomInt(2 ** 31) * 2 + 1;

  constructor(trees: ArrayLike<number>, ids: ArrayLike<number>) {
    this.#trees = trees;
    this.#ids = ids;
    this.#shift = Math.clz32(ids.length | 1);
    this.#firsts = zeroIntegers(2 ** (32 - this.#shift) + 2 ** RUN_BITS);
    this.#nexts = zeroIntegers(ids.length);
  }

  add(node: number): void {
    const [tree, id] = [this.#trees[node] as number, this.#ids[node] as number];
    if (this.#search(tree, id) >= 0) throw badFile(`tree ${tree} has two nodes ${id}`);
    const hash = this.#hash(tree, id);
    this.#nexts[node] = this.#firsts[hash] as number;
    this.#firsts[hash] = node + 1;
  }

  find(tree: number, id: number): number {
    const node = this.#search(tree, id);
    if (node < 0) throw badFile(`tree ${tree} has no node ${id}`);
    return node;
  }

  #search(tree: number, id: number): number {
    let node = (this.#firsts[this.#hash(tree, id)] as number) - 1;
    while (node >= 0 && (this.#ids[node] !== id || this.#trees[node] !== tree)) {
      node = (this.#nexts[node] as number) - 1;
    }
    return node;
  }

  #hash(tree: number, id: number): number {
    const mixed = Math.imul(tree, this.#treeFactor) + Math.imul(id >> RUN_BITS, this.#idFactor);
    return (mixed >>> this.#shift) + (id & ((1 << RUN_BITS) - 1));
  }
}

/** `prefix` is that of the lists of weights. */
export function* listedByIds(attributes: Attributes, prefix: 'class' | 'target'): Steps<Listing> {
  const lists = {
    nodes_treeids: integersOf(attributes, 'nodes_treeids'),
    nodes_nodeids: integersOf(attributes, 'nodes_nodeids'),
    nodes_featureids: integersOf(attributes, 'nodes_featureids'),
    nodes_truenodeids: integersOf(attributes, 'nodes_truenodeids'),
    nodes_falsenodeids: integersOf(attributes, 'nodes_falsenodeids'),
    nodes_values: realsOf(attributes, 'nodes_values'),
  };
  const modes = yield* modesOf(attributes);
  checkLengths(modes.length, lists);
  const { nodes_treeids: trees } = lists;
  const directory = new Directory(trees, lists.nodes_nodeids);
  yield* forEach(modes.length, (node) => directory.add(node));
  const { children, roots, ...leaves } = yield* numbered(trees, modes);
  const childOf = (tree: number, id: number): number =>
    children[directory.find(tree, id)] as number;
  const [ifTrue, ifFalse] = [zeroIntegers(modes.length), zeroIntegers(modes.length)];
  yield* forEach(modes.length, (node) => {
    if (modes[node] === MODE.LEAF) return;
    ifTrue[node] = childOf(trees[node] as number, lists.nodes_truenodeids[node] as number);
    ifFalse[node] = childOf(trees[node] as number, lists.nodes_falsenodeids[node] as number);
  });
  const passesMissing = integersOf(attributes, 'nodes_missing_value_tracks_true');
  const { nodes_featureids: features, nodes_values: thresholds } = lists;
  return {
    splits: { roots, modes, features, thresholds, passesMissing, ifTrue, ifFalse },
    contributions: { ...leaves, ...(yield* weightsOf(attributes, prefix, childOf)) },
  };
}

function* modesOf(attributes: Attributes): Steps<Uint8Array> {
  const name = 'nodes_modes';
  const column = attributes.kindOf(name) === 'column' ? attributes.get(name, 'column') : undefined;
  const texts = column?.texts ?? attributes.get(name, 'strings') ?? [];
  const codes = texts.map((text) => {
    if (Object.hasOwn(MODE, text) && text !== 'BRANCH_MEMBER')
      return MODE[text as keyof typeof MODE];
    throw unsupported(`the mode ${quote(text)}`);
  });
  if (!column) return Uint8Array.from(codes);
  const modes = allocateBytes(column.numbers.length);
  yield* forEach(modes.length, (node) => {
    modes[node] = codes[column.numbers[node] as number] as number;
  });
  return modes;
}

interface Numbering {
  /** Each node as a child. */
  readonly children: Int32Array;
  readonly roots: number[];
  readonly leafCount: number;
  readonly treeEnds: number[];
}

/** As in onnxruntime, a tree's root is the first of its nodes in the lists. */
function* numbered(trees: ArrayLike<number>, modes: Uint8Array): Steps<Numbering> {
  const children = zeroIntegers(modes.length);
  const [roots, treeEnds]: [number[], number[]] = [[], []];
  let leafCount = 0;
  yield* forEach(modes.length, (node) => {
    children[node] = modes[node] === MODE.LEAF ? ~leafCount++ : node;
    if (node === 0 || trees[node] !== trees[node - 1]) roots.push(children[node]);
    treeEnds[roots.length - 1] = leafCount;
  });
  return { children, roots, leafCount, treeEnds };
}

function* weightsOf(
  attributes: Attributes,
  prefix: string,
  childOf: (tree: number, id: number) => number,
): Steps<Pick<Contributions, 'leaves' | 'targets' | 'weights'>> {
  const trees = integersOf(attributes, `${prefix}_treeids`);
  const ids = integersOf(attributes, `${prefix}_nodeids`);
  const targets = integersOf(attributes, `${prefix}_ids`);
  const weights = realsOf(attributes, `${prefix}_weights`);
  checkLengths(weights.length, {
    [`${prefix}_treeids`]: trees,
    [`${prefix}_nodeids`]: ids,
    [`${prefix}_ids`]: targets,
  });
  const leaves = zeroIntegers(weights.length);
  yield* forEach(leaves.length, (at) => {
    leaves[at] = ~childOf(trees[at] as number, ids[at] as number);
  });
  return { leaves, targets, weights };
}
