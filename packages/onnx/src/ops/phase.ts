// ONNX has no atan2. PyTorch's exporters write atan(y / x), and where x < 0 they add π if y > 0 and
// otherwise take π away. That is wrong on the axes, and some bins of a real signal's spectrum always
// lie there: their phase comes to -π for π, and that of silence to NaN. So where y and x are parts of
// a spectrum, the axes get the angles of atan2. For any other values the nodes mean what they say.

import { isTurnOver, type Steps } from '@tensorport/core/backend';
import {
  convert,
  divide,
  elementwise,
  equal,
  less,
  scalar,
  select,
  type Value,
} from '@tensorport/graph/ir';
import { type Graph, mapSubgraphs, type Node, subgraphsOf } from '../read/graph.js';
import { readsOfAll } from '../read/order.js';
import type { Names } from '../read/scopes.js';
import { operator, partOf } from './operator.js';
import { Origins } from './origins.js';

/** The narrowest floats hold π to within this. */
const PI_TOLERANCE = 1e-3;

/** The angle that the exported nodes give for (x, y), mended on the axes. */
export const phase = operator(3, ({ inputs: [angle, y, x] }) => {
  // The reciprocal tells -0, as in a conjugate, from 0.
  const isBelow = elementwise('or', less(y, 0), less(divide(1, y), 0));
  const signed = (size: number): Value => select(isBelow, scalar(angle.dtype, -size), size);
  const offHorizontal = select(
    elementwise('and', equal(x, 0), equal(y, y)),
    signed(Math.PI / 2),
    angle,
  );
  const isHorizontal = elementwise('and', equal(y, 0), equal(x, x));
  const horizontal = select(less(x, 0), signed(Math.PI), convert(y, angle.dtype));
  return select(isHorizontal, horizontal, offHorizontal);
});

/** The graph, which is in order and in one scope, with a `phase` after each atan2 of a spectrum. */
export function* withTruePhases(graph: Graph, names: Names): Steps<Graph> {
  if (!(yield* hasArctangent(graph))) return graph;
  const origins = new Origins(graph.weights);
  function* mend(inner: Graph): Steps<Graph> {
    const nodes: Node[] = [];
    // A subgraph can reach only those values around it that it reads already.
    const reads = yield* readsOfAll(inner.nodes, []);
    for (const given of inner.nodes) {
      origins.enter(given);
      const node = yield* mapSubgraphs(given, mend);
      origins.add(node);
      const parts = atan2Of(node, origins);
      if (parts?.every((name) => origins.isSpectrum(name) && reads.has(name))) {
        const [output = ''] = node.outputs;
        const angle = names.fresh(output);
        const last = partOf({ ...node, operator: 'DFT' }, 'phase', [angle, ...parts], output);
        nodes.push({ ...node, outputs: [angle] }, last);
      } else nodes.push(node);
      if (isTurnOver()) yield;
    }
    return { ...inner, nodes };
  }
  return yield* mend(graph);
}

function* hasArctangent({ nodes }: Graph): Steps<boolean> {
  for (const node of nodes) {
    if (node.operator === 'Atan') return true;
    for (const subgraph of subgraphsOf(node)) if (yield* hasArctangent(subgraph)) return true;
    if (isTurnOver()) yield;
  }
  return false;
}

/** The y and the x of `Where(x < 0, Where(y > 0, a + π, a - π), a)`, in which a is `Atan(y / x)`. */
function atan2Of(node: Node, origins: Origins): [y: string, x: string] | undefined {
  if (node.operator !== 'Where') return undefined;
  const [isLeft, turned, plain] = node.inputs;
  const [y, x] = origins.inputsOf('Div', origins.inputsOf('Atan', plain)[0]);
  const [isAbove, raised, lowered] = origins.inputsOf('Where', turned);
  if (!y || !x) return undefined;

  /** The number that `name` compares with `operand`, or adds to it, on the right or on the left. */
  const numberIn = (name: string | undefined, type: string, operand = '', side = 1): number => {
    const inputs = origins.inputsOf(type, name);
    return origins.areSame(inputs[1 - side], operand) ? origins.numberOf(inputs[side]) : NaN;
  };
  const compares = (
    name: string | undefined,
    part: string,
    type: string,
    mirror: string,
  ): boolean => numberIn(name, type, part) === 0 || numberIn(name, mirror, part, 0) === 0;
  const adds = (name: string | undefined, amount: number): boolean =>
    [
      numberIn(name, 'Add', plain),
      numberIn(name, 'Add', plain, 0),
      -numberIn(name, 'Sub', plain),
    ].some((added) => Math.abs(added - amount) < PI_TOLERANCE);
  const isAtan2 =
    compares(isLeft, x, 'Less', 'Greater') &&
    compares(isAbove, y, 'Greater', 'Less') &&
    adds(raised, Math.PI) &&
    adds(lowered, -Math.PI);
  return isAtan2 ? [y, x] : undefined;
}
