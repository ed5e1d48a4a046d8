import { createClient, hostTensor } from '@tensorport/core';
import { drawsFor, seedsUpTo } from '@tensorport/test-kit/draws';
import { describe, expect, test } from 'vitest';
import { expectAsPeer, resultsOf, TRANSFORMS } from './classical-nodes.js';
import { backend, failure, onCpu } from './peer.js';

const MODES = ['LEQ', 'LT', 'GTE', 'GT', 'EQ', 'NEQ'].map((mode) => `BRANCH_${mode}`);
/** XLA takes a subnormal threshold for zero when it widens it. */
const TINY = onCpu ? 1e-42 : 1e-30;
/** Features and thresholds alike, so that they often meet. */
const NUMBERS = [-Infinity, -1.5, -TINY, -0, 0, TINY, 0.25, 1, 2, 3, 40, Infinity, Number.NaN];
const FEATURES = 4;
const seeds = seedsUpTo(onCpu ? 60 : 3);

function rowsFor(draws, dtype, count = draws.pick([1, 9, 70])) {
  const numbers = dtype.startsWith('int') ? [-2, 0, 1, 2, 3, 40] : [...NUMBERS, 0.25 + 1e-12];
  return draws.filled([count, FEATURES], dtype, () => draws.pick(numbers));
}

/** The lists of some trees. `weightsFor` gives a leaf's pairs of a target and a weight. */
function treesFor(draws, prefix, weightsFor, { count = draws.int(1, 6), depth = 11 } = {}) {
  const [nodes, weights] = [[], []];
  for (let tree = 0; tree < count; tree++) {
    const own = [];
    const grow = (level) => {
      const node = { tree: tree * 3, id: own.length, mode: 'LEAF', ifTrue: 0, ifFalse: 0 };
      own.push(node);
      if (draws.int(0, depth) > level * 1.5 - 1 && level < depth && draws.int(0, 9) > 0) {
        Object.assign(node, { mode: draws.pick(MODES), ifTrue: grow(level + 1) });
        node.ifFalse = grow(level + 1);
      } else for (const pair of weightsFor(tree)) weights.push([node.tree, node.id, ...pair]);
      return node.id;
    };
    grow(0);
    nodes.push(own[0], ...draws.shuffle(own.slice(1)));
  }
  return {
    nodes_treeids: nodes.map(({ tree }) => tree),
    nodes_nodeids: nodes.map(({ id }) => id),
    nodes_modes: { strings: nodes.map(({ mode }) => mode) },
    nodes_featureids: nodes.map(() => draws.int(0, FEATURES - 1)),
    nodes_values: { floats: nodes.map(() => draws.pick(NUMBERS)) },
    nodes_truenodeids: nodes.map(({ ifTrue }) => ifTrue),
    nodes_falsenodeids: nodes.map(({ ifFalse }) => ifFalse),
    nodes_missing_value_tracks_true: draws.maybe(nodes.map(draws.flag)),
    [`${prefix}_treeids`]: weights.map(([tree]) => tree),
    [`${prefix}_nodeids`]: weights.map(([, id]) => id),
    [`${prefix}_ids`]: weights.map(([, , target]) => target),
    [`${prefix}_weights`]: { floats: weights.map(([, , , weight]) => weight) },
  };
}

/** As forests, boosting and neither give weights. They are eighths, whose sums are exact in any order. */
function weightsFor(draws, count) {
  const least = draws.pick([1, -8]);
  const all = draws.list(count, (target) => target);
  const targetsFor = draws.pick([
    () => all,
    () => [0],
    (tree) => [tree % count],
    () => draws.shuffle(all).slice(0, draws.int(1, count)),
  ]);
  return (tree) => targetsFor(tree).map((target) => [target, draws.int(least, 8) / 8]);
}

function asDoubles({ nodes_values, target_weights, base_values, ...rest }) {
  const tensorOf = (list) => list && hostTensor('float64', [list.floats.length], list.floats);
  return {
    ...rest,
    nodes_values_as_tensor: tensorOf(nodes_values),
    target_weights_as_tensor: tensorOf(target_weights),
    base_values_as_tensor: tensorOf(base_values),
  };
}

test.each(seeds)('TreeEnsembleRegressor agrees with the peer, seed %i', async (seed) => {
  const draws = drawsFor(`regressor ${seed}`);
  const [count, dtype] = [draws.int(1, 4), draws.pick(['float32', 'float64'])];
  const bases = draws.maybe({ floats: draws.list(count, () => draws.int(-4, 4) / 8) });
  const lists = {
    ...treesFor(draws, 'target', weightsFor(draws, count)),
    n_targets: count,
    base_values: bases,
    aggregate_function: draws.pick(['SUM', 'AVERAGE', 'MIN', 'MAX']),
    post_transform: draws.pick(TRANSFORMS),
  };
  const attributes = dtype === 'float64' && draws.flag() ? asDoubles(lists) : lists;
  const inputs = [rowsFor(draws, dtype)];
  await expectAsPeer([{ operator: 'TreeEnsembleRegressor', inputs, attributes }], {
    absolute: 1e-4,
  });
});

test.each(seeds)('TreeEnsembleClassifier agrees with the peer, seed %i', async (seed) => {
  const draws = drawsFor(`classifier ${seed}`);
  const nodes = [2, 2, draws.pick([1, 3, 5])].slice(onCpu ? 0 : 1).map((count) => {
    const trees = treesFor(draws, 'class', weightsFor(draws, count));
    const isDerived = count === 2 && new Set(trees.class_ids).size === 1;
    // The peer leaves outputs unwritten with PROBIT on one score, or one base and a class that may lack weights.
    const baseCount = draws.pick(isDerived ? [0, 1, 2] : [0, count]);
    const attributes = {
      ...trees,
      classlabels_int64s: draws.list(count, (at) => 7 * at - 3),
      base_values: baseCount
        ? { floats: draws.list(baseCount, () => draws.int(-4, 4) / 8) }
        : undefined,
      post_transform: draws.pick(count === 2 ? TRANSFORMS.slice(0, -1) : TRANSFORMS),
    };
    const inputs = [rowsFor(draws, draws.pick(['float32', 'float64', 'int32', 'int64']))];
    return {
      operator: 'TreeEnsembleClassifier',
      inputs,
      attributes,
      outputs: ['int64', 'float32'],
    };
  });
  await expectAsPeer(nodes, { absolute: 1e-4 });
});

test.each(seeds)('TreeEnsemble agrees with the peer, seed %i', async (seed) => {
  const draws = drawsFor(`ensemble ${seed}`);
  const [count, dtype] = [draws.int(1, 3), draws.pick(['float32', 'float64'])];
  // Two heaps: the children of node i are 2i + 2 and 2i + 3, or else leaves.
  const modes = draws.list(draws.int(2, 12), () => draws.pick([0, 1, 2, 3, 4, 5, 6, 6, 6]));
  const childrenFor = (side, offset) => {
    const isLeaf = (at) => 2 * at + offset >= modes.length;
    return {
      [`nodes_${side}leafs`]: modes.map((_, at) => Number(isLeaf(at))),
      [`nodes_${side}nodeids`]: modes.map((_, at) => 2 * at + offset),
    };
  };
  const setFor = () => [
    ...draws.shuffle([0, 1, 2, 3, 7, 40]).slice(0, draws.int(1, 4)),
    Number.NaN,
  ];
  const members = modes.flatMap((mode) => (mode === 6 ? setFor() : []));
  const leafCount = 2 * modes.length + 2;
  const attributes = {
    ...childrenFor('true', 2),
    ...childrenFor('false', 3),
    tree_roots: [0, 1],
    nodes_modes: hostTensor('uint8', [modes.length], modes),
    nodes_featureids: modes.map(() => draws.int(0, FEATURES - 1)),
    nodes_splits: draws.filled([modes.length], dtype, () => draws.pick(NUMBERS)),
    nodes_missing_value_tracks_true: draws.maybe(modes.map(draws.flag)),
    membership_values: members.length ? hostTensor(dtype, [members.length], members) : undefined,
    leaf_targetids: draws.list(leafCount, () => draws.int(0, count - 1)),
    leaf_weights: draws.tensor([leafCount], dtype),
    n_targets: count,
    aggregate_function: draws.int(0, 3),
    post_transform: draws.int(0, 3),
  };
  // The peer rounds a feature before it looks for it in a set.
  const inputs = [
    draws.filled([30, FEATURES], dtype, () => draws.pick([-2, 0, 1, 2, 3, 40, Number.NaN])),
  ];
  await expectAsPeer([{ operator: 'TreeEnsemble', inputs, attributes, outputs: [dtype] }], {
    version: 5,
  });
});

test.runIf(onCpu)('the number of threads changes no bit of a large batch', async () => {
  const draws = drawsFor('threads');
  const trees = treesFor(draws, 'target', () => [[0, draws.float(-1, 1)]], { count: 1500 });
  const inputs = [rowsFor(draws, 'float32', 700)];
  const nodes = [
    { operator: 'TreeEnsembleRegressor', inputs, attributes: { ...trees, n_targets: 1 } },
  ];
  await using one = await createClient(backend, { threads: 1 });
  await using three = await createClient(backend, { threads: 3 });
  expect(await resultsOf(nodes, 3, three)).toEqual(await resultsOf(nodes, 3, one));
  await expectAsPeer(nodes);
});

describe('a stump', () => {
  const STUMP = {
    nodes_treeids: [0, 0, 0],
    nodes_nodeids: [0, 1, 2],
    nodes_modes: { strings: ['BRANCH_LEQ', 'LEAF', 'LEAF'] },
    nodes_featureids: [1, 0, 0],
    nodes_values: { floats: [0.5, 0, 0] },
    nodes_truenodeids: [1, 0, 0],
    nodes_falsenodeids: [2, 0, 0],
    target_treeids: [0, 0],
    target_nodeids: [1, 2],
    target_ids: [0, 0],
    target_weights: { floats: [3, 5] },
    n_targets: 1,
  };
  const run = async (changes, x = hostTensor('float32', [2], [0, 1]), version = 3) => {
    const node = {
      operator: 'TreeEnsembleRegressor',
      inputs: [x],
      attributes: { ...STUMP, ...changes },
    };
    return Object.values(await resultsOf([node], version))[0];
  };

  test('takes a vector as one row, and no rows at all', async () => {
    expect(await run({})).toMatchObject({ shape: [1, 1], data: Float32Array.of(5) });
    expect((await run({}, hostTensor('float32', [0, 2], []))).shape).toEqual([0, 1]);
  });

  test('reads lists that are longer than any other attribute may be', async ({ skip }) => {
    skip(!onCpu);
    const { data } = await run({ nodes_hitrates: { floats: new Float32Array(8_000_001) } });
    expect(data).toEqual(Float32Array.of(5));
  });

  test.each([
    [{ nodes_falsenodeids: [0, 0, 0] }, 'BAD_FILE', 'leads back to itself'],
    [{ nodes_truenodeids: [3, 0, 0] }, 'BAD_FILE', 'tree 0 has no node 3'],
    [{ nodes_truenodeids: [2n ** 32n + 1n, 0, 0] }, 'BAD_FILE', 'has no node'],
    [{ nodes_nodeids: [0, 1, 1] }, 'BAD_FILE', 'two nodes 1'],
    [{ nodes_featureids: [-1, 0, 0] }, 'BAD_FILE', 'feature -1'],
    [{ nodes_featureids: [1] }, 'BAD_FILE', '"nodes_featureids" must list 3'],
    [{ nodes_values: [1, 2, 3] }, 'BAD_FILE', 'must hold floats'],
    [{ target_ids: [0, 1] }, 'BAD_FILE', 'a weight for target 1'],
    [{ target_treeids: [0, 4] }, 'BAD_FILE', 'tree 4 has no node 2'],
    [{ nodes_modes: { strings: ['BRANCH', 'LEAF', 'LEAF'] } }, 'UNSUPPORTED', '"BRANCH"'],
    [{ nodes_colours: [1] }, 'UNSUPPORTED', '"nodes_colours"'],
    [{ nodes_featureids: [2, 0, 0] }, undefined, '3 features or more'],
  ])('with %o is refused', async (changes, code = expect.any(String), text) => {
    await expect(run(changes)).rejects.toMatchObject(failure(code, text));
  });

  test("is held to its own domain's newest operator set", async () => {
    await expect(run({}, undefined, 6)).rejects.toMatchObject(
      failure('UNSUPPORTED', 'operator set 6 of ai.onnx.ml'),
    );
  });
});
