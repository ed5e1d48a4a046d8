// The lists of TreeEnsemble, which keeps nodes and leaves apart and names each by its position.

import type { Steps } from '@tensorport/core/backend';
import { badFile, unsupported } from '@tensorport/graph';
import type { Attributes } from '../../attributes.js';
import { checkLengths, integersOf, type Reals, tensorOf } from '../lists.js';
import { forEach, type Listing, MODE, zeroIntegers } from './listing.js';

export function* listedByPositions(attributes: Attributes): Steps<Listing> {
  const modes = attributes.get('nodes_modes', 'tensor');
  if (modes?.dtype !== 'uint8') throw badFile('the attribute "nodes_modes" must hold uint8');
  const features = integersOf(attributes, 'nodes_featureids');
  const thresholds = tensorOf(attributes, 'nodes_splits');
  const targets = integersOf(attributes, 'leaf_targetids');
  const weights = tensorOf(attributes, 'leaf_weights');
  checkLengths(features.length, { nodes_modes: modes.bytes, nodes_splits: thresholds });
  checkLengths(weights.length, { leaf_targetids: targets });
  const counts = { node: features.length, leaf: weights.length };
  const leaves = zeroIntegers(counts.leaf);
  yield* forEach(counts.leaf, (at) => {
    leaves[at] = at;
  });
  const listed = integersOf(attributes, 'tree_roots');
  const roots = zeroIntegers(listed.length);
  yield* forEach(roots.length, (at) => {
    roots[at] = checked(listed[at] as number, 'node', counts);
  });
  const splits = {
    roots,
    modes: modes.bytes,
    features,
    thresholds,
    passesMissing: integersOf(attributes, 'nodes_missing_value_tracks_true'),
    ifTrue: yield* childrenOf(attributes, 'true', counts),
    ifFalse: yield* childrenOf(attributes, 'false', counts),
    setOf: yield* setsOf(modes.bytes, tensorOf(attributes, 'membership_values')),
  };
  return { splits, contributions: { leafCount: counts.leaf, leaves, targets, weights } };
}

type Counts = Readonly<Record<'node' | 'leaf', number>>;

function checked(position: number, kind: keyof Counts, counts: Counts): number {
  if (position >= 0 && position < counts[kind]) return position;
  throw badFile(`it has no ${kind} ${position}`);
}

function* childrenOf(attributes: Attributes, side: string, counts: Counts): Steps<Int32Array> {
  const positions = integersOf(attributes, `nodes_${side}nodeids`);
  const areLeaves = integersOf(attributes, `nodes_${side}leafs`);
  checkLengths(counts.node, {
    [`nodes_${side}nodeids`]: positions,
    [`nodes_${side}leafs`]: areLeaves,
  });
  const children = zeroIntegers(counts.node);
  yield* forEach(counts.node, (node) => {
    const position = checked(positions[node] as number, areLeaves[node] ? 'leaf' : 'node', counts);
    children[node] = areLeaves[node] ? ~position : position;
  });
  return children;
}

/** The sets follow one another in the order of their nodes, and NaN ends each. */
function* setsOf(modes: Uint8Array, members: Reals): Steps<(node: number) => Reals> {
  const [starts, ends] = [zeroIntegers(modes.length), zeroIntegers(modes.length)];
  let at = 0;
  yield* forEach(modes.length, (node) => {
    if ((modes[node] as number) > MODE.BRANCH_MEMBER) throw unsupported(`the mode ${modes[node]}`);
    if (modes[node] !== MODE.BRANCH_MEMBER) return;
    if (at >= members.length) throw badFile(`membership_values has no set for node ${node}`);
    starts[node] = at;
    while (at < members.length && !Number.isNaN(members[at])) at++;
    ends[node] = at++;
  });
  return (node) => members.subarray(starts[node], ends[node]);
}
