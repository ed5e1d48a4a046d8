import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import fc from 'fast-check';
import { test } from 'vitest';
import { expectAgreement, random } from './peer.js';

const permutations = fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 });
const axes = fc.integer({ min: 0, max: 3 });

test('a transpose may move past whatever follows it', () =>
  fc.assert(
    fc.asyncProperty(permutations, permutations, axes, axes, (perm, last, first, second) => {
      const graph = new GraphBuilder();
      const apply = graph.apply.bind(graph);
      const shape = [2, 3, 4, 5];
      const moved = perm.map((axis) => shape[axis]);
      const x = apply('Transpose', [graph.input('x', 'float32', shape)], { perm });
      const shifted = apply('Add', [x, random(moved.slice(first), 'float32', 2)]);
      const scaled = apply('Mul', [shifted, graph.input('scale', 'float32', moved.slice(second))]);
      const joined = apply('Concat', [scaled, x], { axis: first });
      const cut = apply('Slice', [joined, ints(-1), ints(0), ints(second), ints(-2)]);
      const sums = apply('ReduceSum', [apply('Softmax', [cut], { axis: second }), ints(first)]);
      graph.output(apply('Transpose', [cut], { perm: last }), 'float32');
      graph.output(apply('ReduceMax', [cut, ints(second)], { keepdims: 0 }), 'float32');
      graph.output(sums, 'float32');
      const feeds = { x: random(shape), scale: random(moved.slice(second), 'float32', 3) };
      return expectAgreement(graph, [feeds]);
    }),
    { seed: 20, numRuns: 15 },
  ));
