// Seeded trees with the shapes that each library grows, in the lists that its converter writes.

import { type Attributes, GraphBuilder } from '@tensorport/onnx-builder';
import { uniform } from '../statistics.js';

export const FEATURES = 30;
export const TREES = 500;

/** How a library's trees look. */
export interface Growth {
  readonly leaves: number;
  /** The least share of a node's rows, in percent, that a split sends to one side. */
  readonly leastShare: number;
  /** Whether a split is likelier where more rows arrive, or else fills each level in turn. */
  readonly byLeaf: boolean;
  readonly mode: 'BRANCH_LT' | 'BRANCH_LEQ';
  /** Whether a leaf has a weight for each class, or else its tree serves one. */
  readonly votes: boolean;
}

interface TreeNode {
  /** Of all rows. */
  readonly share: number;
  /** The range of each feature among the rows that arrive. */
  readonly ranges: ReadonlyMap<number, readonly [number, number]>;
  split?: { readonly feature: number; readonly threshold: number; readonly child: number };
}

type Draw = ReturnType<typeof uniform>;

/** Takes `x`, with features from -1 to 1. With one class it is a regression. */
export function forestModel(growth: Growth, classes: number): Uint8Array {
  const draw = uniform(classes);
  const nodes = Array.from({ length: TREES }, (_, tree) =>
    grow(growth, draw).map(({ split }, id) => ({ tree, id, split })),
  ).flat();
  const all = Array.from({ length: classes }, (_, at) => at);
  const weights = nodes.flatMap(({ tree, id, split }) =>
    split ? [] : (growth.votes ? all : [tree % classes]).map((target) => ({ tree, id, target })),
  );
  const prefix = classes > 1 ? 'class' : 'target';
  const lists: Attributes = {
    nodes_treeids: nodes.map(({ tree }) => tree),
    nodes_nodeids: nodes.map(({ id }) => id),
    nodes_modes: { strings: nodes.map(({ split }) => (split ? growth.mode : 'LEAF')) },
    nodes_featureids: nodes.map(({ split }) => split?.feature ?? 0),
    nodes_values: { floats: nodes.map(({ split }) => split?.threshold ?? 0) },
    nodes_truenodeids: nodes.map(({ split }) => split?.child ?? 0),
    nodes_falsenodeids: nodes.map(({ split }) => (split ? split.child + 1 : 0)),
    nodes_missing_value_tracks_true: nodes.map(() => (growth.votes ? 0 : draw(0, 1))),
    [`${prefix}_treeids`]: weights.map(({ tree }) => tree),
    [`${prefix}_nodeids`]: weights.map(({ id }) => id),
    [`${prefix}_ids`]: weights.map(({ target }) => target),
    // Their sums are exact in any order, so that both sides choose the same label.
    [`${prefix}_weights`]: { floats: weights.map(() => draw(0, 255) / 2 ** 16) },
  };
  const graph = new GraphBuilder();
  const x = graph.input('x', 'float32', ['rows', FEATURES]);
  if (classes === 1) {
    graph.node('ai.onnx.ml.TreeEnsembleRegressor', [x], ['y'], { ...lists, n_targets: 1 });
  } else {
    const attributes = {
      ...lists,
      classlabels_int64s: all,
      post_transform: growth.votes ? 'NONE' : 'SOFTMAX',
    };
    graph.node('ai.onnx.ml.TreeEnsembleClassifier', [x], ['label', 'y'], attributes);
    graph.output('label', 'int64', ['rows']);
  }
  graph.output('y', 'float32', ['rows', classes]);
  return graph.toModel();
}

function grow({ leaves, leastShare, byLeaf }: Growth, draw: Draw): TreeNode[] {
  const nodes: TreeNode[] = [{ share: 1, ranges: new Map() }];
  const open = [...nodes];
  while (open.length < leaves) {
    const [node] = open.splice(byLeaf ? busierOf(open, draw) : 0, 1) as [TreeNode];
    const [feature, part] = [draw(0, FEATURES - 1), draw(leastShare, 100 - leastShare) / 100];
    const [low, high] = node.ranges.get(feature) ?? [-1, 1];
    const threshold = low + part * (high - low);
    node.split = { feature, threshold, child: nodes.length };
    const childOf = (share: number, range: [number, number]): TreeNode => ({
      share: node.share * share,
      ranges: new Map(node.ranges).set(feature, range),
    });
    const children = [childOf(part, [low, threshold]), childOf(1 - part, [threshold, high])];
    nodes.push(...children);
    open.push(...children);
  }
  return nodes;
}

/** Of a few leaves, the one that most rows reach. */
function busierOf(open: readonly TreeNode[], draw: Draw): number {
  const shareOf = (at: number): number => open[at]?.share ?? 0;
  const some = Array.from({ length: 8 }, () => draw(0, open.length - 1));
  return some.reduce((best, at) => (shareOf(at) > shareOf(best) ? at : best));
}
