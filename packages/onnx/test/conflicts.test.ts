import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import { failure, load, random } from './peer.js';

test.each([
  ['BAD_FILE', 'Add', [2, 3], [2, 3], random([4])],
  ['BAD_FILE', 'Add', ['n', 3], [2, 3], random([4])],
  ['BAD_FILE', 'MatMul', ['n', 3], [1, 3], random([4, 5])],
  ['BAD_FILE', 'Reshape', [2, 3], [2, 3], ints(7)],
  ['INVALID_ARGUMENT', 'Add', [2, 'n'], [2, 3], random([4])],
  ['INVALID_ARGUMENT', 'MatMul', [2, 'n'], [2, 1], random([4, 5])],
  ['INVALID_ARGUMENT', 'Reshape', ['n', 3], [1, 3], ints(6)],
  ['INVALID_ARGUMENT', 'Add', undefined, [2, 3], random([4])],
])('%s when %s is declared on %j and run on %j', async (code, operator, declared, shape, other) => {
  const graph = new GraphBuilder();
  graph.node(operator, [graph.apply('Neg', [graph.input('x', 'float32', declared)]), other], ['y']);
  graph.output('y', 'float32');
  await using model = await load(graph);
  await expect(model.run({ x: random(shape) })).rejects.toMatchObject(
    failure(code, `"y_node" (${operator})`),
  );
});
