import { hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import { failure, load, random } from './peer.js';

const ints = (shape, ...list) => hostTensor('int64', shape, list);
const x = random([2, 3]);

test.for([
  ['GatherElements', [x, ints([1, 2], 0, 2)], {}, 'from -2 to 1, but is 2'],
  ['GatherElements', [x, ints([1, 4], 0, 0, 0, 0)], {}, 'must fit in float32 [2, 3]'],
  ['GatherND', [x, ints([1, 2], 0, 3)], {}, 'from -3 to 2, but is 3'],
  ['GatherND', [x, ints([3], 0, 0, 0)], {}, 'does not hold coordinates'],
  ['ScatterND', [x, ints([1, 1], -3), random([1, 3])], {}, 'from -2 to 1, but is -3'],
  ['ScatterElements', [x, ints([1, 2], 0, 1), random([2, 1])], {}, 'updates must be [1, 2]'],
  ['TensorScatter', [x, random([2, 2]), ints([2], 0, 2)], { axis: 1 }, 'from 0 to 1, but is 2'],
  ['ReverseSequence', [x, ints([3], 1, 3, 2)], {}, 'from 0 to 2, but is 3'],
  ['TopK', [x, ints([1], 4)], {}, 'from 0 to 3, but is 4'],
  ['Split', [x, ints([1], 3)], {}, 'a size of 2 does not split'],
  ['Pad', [x, ints([4], -2, 0, -1, 0)], {}, 'remove more than axis 0 has'],
  ['Pad', [x, ints([4], -2, 0, 1, 0)], { mode: 'edge' }, 'no elements'],
  ['SpaceToDepth', [random([1, 1, 2, 3])], { blocksize: 2 }, '3 is not a multiple of 2'],
])(
  '%s refuses inputs that do not suit it (%#)',
  async ([operator, inputs, attributes, problem]) => {
    const graph = new GraphBuilder();
    const names = inputs.map(({ dtype, shape }, at) =>
      graph.input(
        `x${at}`,
        dtype,
        shape.map((_, axis) => `x${at}_${axis}`),
      ),
    );
    graph.output(graph.apply(operator, names, attributes), 'float32');
    await using model = await load(graph, 24);
    const feeds = Object.fromEntries(inputs.map((input, at) => [`x${at}`, input]));
    await expect(model.run(feeds)).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', `(${operator})`, problem),
    );
  },
);
