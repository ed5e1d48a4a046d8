import { hostTensor } from '@tensorport/core';
import { testRandomNodes } from './random-nodes.js';
import { fed } from './single-node.js';

/** Few enough different ones that they repeat. */
const tokens = (draw, shape) => draw.filled(shape, 'int64', () => draw.int(0, 2));

function attentionLstm(draw) {
  const direction = draw.pick(['forward', 'reverse', 'bidirectional']);
  const ways = direction === 'bidirectional' ? 2 : 1;
  const [steps, batch, size, hidden, depth, length, width] = draw.list(7, () => draw.int(1, 4));
  const layer = draw.maybe(draw.tensor([ways, hidden + depth, draw.int(1, 3)]));
  // The peer writes no steps after the longest sequence, so the first is whole.
  const lengths = (most) =>
    fed(hostTensor('int32', [batch], draw.list(batch, () => draw.int(1, most)).with(0, most)));
  const inputs = [
    fed(draw.tensor([steps, batch, size])),
    draw.tensor([ways, 4 * hidden, size + (layer?.shape[2] ?? depth)]),
    draw.tensor([ways, 4 * hidden, hidden]),
    draw.maybe(draw.tensor([ways, 8 * hidden])),
    draw.maybe(lengths(steps)),
    ...draw.list(2, () => draw.maybe(fed(draw.tensor([ways, batch, hidden])))),
    draw.maybe(draw.tensor([ways, 3 * hidden])),
    draw.tensor([ways, hidden, width]),
    draw.tensor([ways, depth, width]),
    draw.tensor([ways, width]),
    fed(draw.tensor([batch, length, depth])),
    draw.maybe(lengths(length)),
    layer,
  ];
  const clip = draw.maybe({ float: 1.5 });
  const attributes = { direction, hidden_size: hidden, input_forget: draw.flag(), clip };
  return { inputs, attributes, outputs: Array(3).fill('float32') };
}

testRandomNodes({
  'com.microsoft.AttnLSTM': attentionLstm,

  'com.microsoft.BifurcationDetector': (draw) => {
    const source = tokens(draw, [draw.int(4, 14)]);
    const start = draw.int(0, source.data.length);
    // It follows the source for the most part.
    const guess = [...source.data.slice(start), 1n].map((x) => (draw.int(0, 5) ? x : 2n));
    const least = draw.int(1, 2);
    return {
      inputs: [
        fed(source),
        fed(tokens(draw, [draw.int(1, 4)])),
        fed(hostTensor('int64', draw.pick([[], [1]]), [start])),
        draw.maybe(fed(hostTensor('int64', [guess.length], guess))),
      ],
      attributes: { min_ngram_size: least, max_ngram_size: least + draw.int(0, 3) },
      outputs: ['int64', 'int64'],
    };
  },

  'com.microsoft.DynamicTimeWarping': (draw) => {
    const shape = [...draw.pick([[], [1]]), draw.int(1, 7), draw.int(1, 9)];
    // Whole numbers make ties.
    const costs = draw.pick([
      draw.tensor(shape),
      draw.filled(shape, 'float32', () => draw.int(0, 2)),
    ]);
    return { inputs: [fed(costs)], outputs: ['int32'] };
  },

  'com.microsoft.NGramRepeatBlock': (draw) => {
    const rows = draw.int(1, 3);
    return {
      inputs: [fed(tokens(draw, [rows, draw.int(1, 12)])), fed(draw.tensor([rows, 4]))],
      attributes: { ngram_size: draw.int(1, 4) },
      outputs: ['float32'],
    };
  },
});
