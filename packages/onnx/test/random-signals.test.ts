import { hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import { load, runHere } from './peer.js';
import { testRandomNodes } from './random-nodes.js';
import { fed } from './single-node.js';

const int = (value) => hostTensor('int64', [], [value]);
const loose = { absolute: 1e-3, relative: 1e-4 };

const recurrent = (gates, states, more) => (draw) => {
  const [steps, batch, width, hidden] = draw.shape(4, 1, 5);
  const direction = draw.pick(['forward', 'reverse', 'bidirectional']);
  const ways = direction === 'bidirectional' ? 2 : 1;
  const inputs = [
    fed(draw.tensor([steps, batch, width])),
    draw.tensor([ways, gates * hidden, width]),
    draw.tensor([ways, gates * hidden, hidden]),
    draw.maybe(draw.tensor([ways, 2 * gates * hidden])),
    draw.maybe(fed(draw.filled([batch], 'int32', () => draw.int(1, steps)))),
    ...draw.list(states, () => draw.maybe(fed(draw.tensor([ways, batch, hidden])))),
    ...(states === 2 ? [draw.maybe(draw.tensor([ways, 3 * hidden]))] : []),
  ];
  const clip = draw.maybe({ float: draw.float(0.5, 2) });
  return {
    inputs,
    attributes: { direction, hidden_size: hidden, clip, ...more(draw, ways) },
    outputs: draw.list(states + 1, () => 'float32'),
    opset: draw.pick([7, 14]),
    ...loose,
  };
};

/** Each activation, and how many coefficients it takes. */
const ACTIVATIONS = Object.entries({
  Relu: 0,
  Softsign: 0,
  Softplus: 0,
  LeakyRelu: 1,
  ThresholdedRelu: 1,
  Elu: 1,
  Affine: 2,
  ScaledTanh: 2,
  HardSigmoid: 2,
});

function activations(draw, count) {
  const chosen = draw.list(count, () => draw.pick(ACTIVATIONS));
  const coefficients = (least) => {
    const floats = chosen.filter(([, takes]) => takes >= least).map(() => draw.float(0.1, 0.9));
    return floats.length > 0 ? { floats } : undefined;
  };
  return {
    activations: { strings: chosen.map(([name]) => name) },
    activation_alpha: coefficients(1),
    activation_beta: coefficients(2),
    clip: { float: 1.5 },
  };
}

function transform(draw, length) {
  const shape = draw.shape(draw.int(2, 3), 1, 3);
  const [axis, parts] = [draw.int(1, shape.length - 1), draw.int(1, 2)];
  const inverse = draw.flag();
  const given = draw.pick([length, length + 2, Math.ceil(length / 2)]);
  // The peer's long transforms in float32 have only three digits.
  const x = draw.tensor([...shape.with(axis, given), parts], length > 40 ? 'float64' : 'float32');
  return {
    inputs: [fed(x), int(length), int(axis)],
    attributes: { inverse, onesided: parts === 1 && !inverse ? draw.flag() : 0 },
    opset: 20,
    ...loose,
  };
}

const window = (draw) => ({
  inputs: [fed(int(draw.int(2, 40)))],
  attributes: { periodic: draw.flag() },
  outputs: ['float32'],
});

testRandomNodes({
  RNN: recurrent(1, 1, () => ({})),
  GRU: recurrent(3, 1, (draw) => ({ linear_before_reset: draw.flag() })),
  LSTM: recurrent(4, 2, (draw) => ({ input_forget: draw.flag() })),
  'LSTM with other activations': recurrent(4, 2, (draw, ways) => activations(draw, 3 * ways)),

  DFT: (draw) => transform(draw, draw.int(1, 40)),
  'DFT that is split': (draw) => transform(draw, draw.pick([128, 400, 2 * 67])),
  'DFT of a long prime length': (draw) => transform(draw, draw.pick([257, 401])),
  STFT(draw) {
    const length = draw.pick([8, 15, 20, 100]);
    const signal = draw.tensor([draw.int(1, 3), length + draw.int(0, 30), 1]);
    return {
      inputs: [fed(signal), int(draw.int(1, 9)), draw.maybe(draw.tensor([length])), int(length)],
      attributes: { onesided: draw.flag() },
      ...loose,
    };
  },

  HannWindow: window,
  HammingWindow: window,
  BlackmanWindow: window,
  MelWeightMatrix(draw) {
    const edges = [draw.float(1, 300), draw.float(3000, 7900)];
    const sizes = [draw.int(2, 20), draw.pick([16, 64, 400]), 16000];
    return {
      inputs: [...sizes.map(int), ...edges.map((edge) => hostTensor('float32', [], [edge]))],
      outputs: ['float32'],
    };
  },
});

test('the last bin of a steady signal has a phase that is a number', async () => {
  const graph = new GraphBuilder();
  const signal = graph.input('x', 'float32', [1, 20, 1]);
  graph.node('STFT', [signal, int(5), '', int(20)], ['bins']);
  graph.output('bins', 'float32');
  await using model = await load(graph);
  const { bins } = await runHere(model, {
    x: hostTensor('float32', [1, 20, 1], Array(20).fill(1)),
  });
  const [real, imaginary] = bins.data.slice(-2);
  expect(Math.hypot(real, imaginary)).toBeLessThan(1e-5);
  expect(Math.atan(imaginary / real)).not.toBeNaN();
});
