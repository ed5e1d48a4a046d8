// Decision trees in which every node asks whether a feature lies above a threshold. Features are compared
// as integer keys, so that runtimes agree on NaN and on subnormal numbers.

import * as dims from '../ir/dim.js';
import { add, convert, equal, less, minimum, select, subtract } from '../ir/elementwise.js';
import { callStep } from '../ir/kernel.js';
import { broadcast, concat, gather, narrow, reshape, scatter } from '../ir/layout.js';
import { endsOf, iota, scalar } from '../ir/literal.js';
import { asRows, gatherElements, rowsAt } from '../ir/points.js';
import { identityOf, reduce } from '../ir/reduce.js';
import { scan } from '../ir/sequential.js';
import { sortKeys } from '../ir/sort.js';
import { sizeOf, type Value } from '../ir/value.js';
import { Composite } from './composite.js';

/** Trees as tables, whose positions are int32 and in range. */
export interface Forest {
  /** `[columns, 2]`: a feature, and 1 if NaN counts as less than any number there, or 0 if as more. */
  readonly columns: Value;
  /** The first node of each tree. */
  readonly roots: Value;
  /** For each node. A leaf's is NaN, which nothing lies above. */
  readonly thresholds: Value;
  /**
   * `[nodes, 3]`: 1 if the threshold itself counts as above, a column, and a child. A row that lies above
   * goes on to the node after that child. A leaf is its own child, and has its row of `leaves` as its column.
   */
  readonly links: Value;
  /** `[leaves, width]`: what each gives to so many targets in a row. */
  readonly leaves: Value;
  /** For each leaf, the first of those targets. */
  readonly targets: Value;
}

/** What `treeEnsemble` makes of a forest. */
export interface Scoring {
  readonly reducer: 'add' | 'minimum' | 'maximum';
  /** No fewer steps than lead from any root to any leaf, and at least 1. */
  readonly depth: number;
  readonly targetCount: number;
}

type Operands = [
  x: Value,
  columns: Value,
  roots: Value,
  nodes: Value,
  targets: Value,
  leaves: Value,
];

/** A scan keeps the state of every turn, so each takes several steps. */
const MOST_STEPS_IN_TURN = 8;

const TREE_ENSEMBLE = new Composite<Scoring>({
  expand(node, { reducer, depth }) {
    const [x, columns, roots, nodes, targets, leaves] = node.operands as Operands;
    const reached = partOf(gather(nodes, descend(keysOf(x, columns), roots, nodes, depth), 0), 1);
    const weights = gather(leaves, reached, 0);
    if (sizeOf(leaves, 1) === sizeOf(node, 1)) return reduce(weights, reducer, [1]);
    const first = broadcast(gather(targets, reached, 0), weights.shape, [0, 1]);
    const [row, offset] = [iota('int32', first.shape, 0), iota('int32', first.shape, 2)];
    const places = rowsAt(node, [row, add(first, offset)]);
    const none = broadcast(scalar(x.dtype, identityOf(reducer, x.dtype)), [
      dims.product(node.shape),
    ]);
    return reshape(scatter(none, asRows(places), asRows(weights), reducer), node.shape);
  },

  call(node, { reducer, depth }, { kernels: { treeEnsemble: kernel } }) {
    if (!kernel) return undefined;
    const columns = node.operands[1] as Value;
    const feature = partOf(columns, 0);
    const operands = node.operands.with(1, add(add(feature, feature), partOf(columns, 1)));
    return callStep(kernel, operands, { reducer, depth: { int32: depth } }, node);
  },
});

/**
 * The leaves at which each row of `x` ends, combined for each target: `[rows, targets]`. A target that none of
 * them has gets the reducer's identity. `x` is float32 or float64, and so is the result.
 */
export function treeEnsemble(x: Value, forest: Forest, scoring: Scoring): Value {
  const { columns, roots, targets } = forest;
  const keys = sortKeys(convert(forest.thresholds, x.dtype));
  const links = convert(forest.links, keys.dtype);
  const bounds = subtract(reshape(keys, [sizeOf(keys, 0), 1]), narrow(links, 1, 0, 1));
  const nodes = concat([bounds, narrow(links, 1, 1, 2)], 1);
  const operands: Operands = [x, columns, roots, nodes, targets, convert(forest.leaves, x.dtype)];
  const shape = [sizeOf(x, 0), scoring.targetCount];
  return TREE_ENSEMBLE.make(scoring, operands, { dtype: x.dtype, shape });
}

/** One position of the last axis, which the result lacks. */
function partOf(x: Value, position: number): Value {
  return reshape(narrow(x, x.shape.length - 1, position, 1), x.shape.slice(0, -1));
}

function keysOf(x: Value, columns: Value): Value {
  const features = gather(x, partOf(columns, 0), 1);
  const keys = sortKeys(features);
  const [least, greatest] = endsOf(keys.dtype);
  return select(
    equal(features, features),
    keys,
    select(equal(partOf(columns, 1), 1), least, greatest),
  );
}

/** The node at which each row ends in each tree. */
function descend(keys: Value, roots: Value, nodes: Value, depth: number): Value {
  const start = broadcast(convert(roots, nodes.dtype), [sizeOf(keys, 0), sizeOf(roots, 0)]);
  const turns = Math.ceil(depth / MOST_STEPS_IN_TURN);
  const steps = Math.ceil(depth / turns);
  if (turns === 1) return walk(start, keys, nodes, steps);
  const states = scan(broadcast(keys, [turns, ...keys.shape]), start, [nodes], (at, row, [table]) =>
    walk(at, row, table as Value, steps),
  );
  return reshape(narrow(states, 0, turns - 1, 1), start.shape);
}

function walk(start: Value, keys: Value, nodes: Value, steps: number): Value {
  let at = start;
  for (let step = 0; step < steps; step++) {
    const node = gather(nodes, at, 0);
    const column = minimum(partOf(node, 1), dims.exact(sizeOf(keys, 1)) - 1);
    const isAbove = less(partOf(node, 0), gatherElements(keys, column, 1));
    at = add(partOf(node, 2), convert(isAbove, nodes.dtype));
  }
  return at;
}
