// The phase of a transform is what atan2 gives, although exporters spell that wrongly on the axes.

import { createClient, hostTensor } from '@tensorport/core';
import iree from '@tensorport/iree';
import { GraphBuilder, ints, typeCode } from '@tensorport/onnx-builder';
import { describe, expect, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { client, expectAgreement, listen, onCpu, random, runHere } from './peer.js';
import { branch, count, flag, number } from './subgraphs.js';

const list = (length, make) => Array.from({ length }, (_, at) => make(at));

/** As the TorchScript exporter writes it. */
function traced(graph, y, x, constant = number) {
  const angle = graph.apply('Atan', [graph.apply('Div', [y, x])]);
  const turned = graph.apply('Where', [
    graph.apply('Greater', [y, constant(0)]),
    graph.apply('Add', [angle, constant(Math.PI)]),
    graph.apply('Sub', [angle, constant(Math.PI)]),
  ]);
  return graph.apply('Where', [graph.apply('Less', [x, constant(0)]), turned, angle]);
}

/** As the dynamo exporter writes it. */
function scripted(graph, y, x) {
  const constant = (float) =>
    graph.apply('CastLike', [graph.apply('Constant', [], { value_float: { float } }), y]);
  const angle = traced(graph, y, x, constant);
  return graph.apply('Where', [graph.apply('IsNaN', [angle]), constant(0), angle]);
}

const gathered = (graph, bins) =>
  [1, 0].map((at) => graph.apply('Gather', [bins, count(at)], { axis: -1 }));
const sliced = (graph, bins) =>
  [1, 0].map((at) =>
    graph.apply('Squeeze', [
      graph.apply('Slice', [bins, ints(at), ints(at + 1), ints(-1)]),
      ints(-1),
    ]),
  );

/** Four frames whose first and middle bins have each pair of signs, and then one of silence. */
function framesOf(length) {
  const noise = random([4, length]).data;
  const sample = (frame, at) =>
    noise[frame * length + at] + (frame & 1 ? 2 : -2) + (frame & 2 ? 2 : -2) * (-1) ** at;
  const samples = list(5, (frame) => list(length, (at) => (frame < 4 ? sample(frame, at) : 0)));
  return hostTensor('float32', [5, length, 1], samples.flat());
}

const cosine = (turns) => Math.cos(2 * Math.PI * turns);
const negativeSine = (turns) => (Number.isInteger(2 * turns) ? 0 : -Math.sin(2 * Math.PI * turns));

/** By the definition, in float64. */
function phasesOf({ shape: [frames, length], data }) {
  const sum = (frame, bin, wave) =>
    list(length, (at) => data[frame * length + at] * wave((at * bin) / length)).reduce(
      (a, b) => a + b,
      0,
    );
  return list(frames, (frame) =>
    list((length >> 1) + 1, (bin) =>
      Math.atan2(sum(frame, bin, negativeSine), sum(frame, bin, cosine)),
    ),
  ).flat();
}

const stft = (graph, x, length) => graph.apply('STFT', [x, count(length), '', count(length)]);
const dft = (graph, x) => graph.apply('DFT', [x], { onesided: 1 });

function basis(length, ...waves) {
  const rows = waves.flatMap((wave) =>
    list((length >> 1) + 1, (bin) => list(length, (at) => wave((at * bin) / length))),
  );
  return hostTensor('float32', [rows.length, 1, length], rows.flat());
}

const channelsFirst = (graph, x) => graph.apply('Transpose', [x], { perm: [0, 2, 1] });

/** Each has a length, and takes the phase of frames of that length. */
const SPELLINGS = {
  'STFT and Gather': [20, (graph, x) => traced(graph, ...gathered(graph, stft(graph, x, 20)))],
  'DFT and Slice': [16, (graph, x) => scripted(graph, ...sliced(graph, dft(graph, x)))],
  'an odd length': [15, (graph, x) => traced(graph, ...sliced(graph, dft(graph, x)))],
  'a length that is split': [90, (graph, x) => traced(graph, ...sliced(graph, dft(graph, x)))],
  'a complex signal with no imaginary part': [
    12,
    (graph, x) => {
      const bins = graph.apply('DFT', [graph.apply('Pad', [x, ints(0, 0, 0, 0, 0, 1)])]);
      const half = graph.apply('Slice', [bins, ints(0), ints(7), ints(1)]);
      return traced(graph, ...gathered(graph, half));
    },
  ],
  'a scale, a cast and Split': [
    20,
    (graph, x) => {
      const scaled = graph.apply('Div', [stft(graph, x, 20), number(Math.sqrt(20))]);
      graph.node('Split', [scaled, ints(1, 1)], ['real', 'imaginary'], { axis: 3 });
      const cast = (part) => graph.apply('Cast', [part], { to: typeCode('float32') });
      return traced(graph, cast('imaginary'), cast('real'));
    },
  ],
  'a function': [8, (graph, x) => graph.apply('own.Atan2', gathered(graph, dft(graph, x)))],
  'a branch': [
    8,
    (graph, x) => {
      const [then_branch, else_branch] = [0, 1].map(() => branch('DFT', [x], { onesided: 1 }));
      const bins = graph.apply('If', [flag(true)], { then_branch, else_branch });
      return traced(graph, ...gathered(graph, bins));
    },
  ],
  'one convolution': [
    16,
    (graph, x) => {
      const both = graph.apply('Conv', [channelsFirst(graph, x), basis(16, cosine, negativeSine)]);
      const part = (start) => graph.apply('Slice', [both, ints(start), ints(start + 9), ints(1)]);
      return traced(graph, part(9), part(0));
    },
  ],
  'two products': [
    16,
    (graph, x) => {
      const part = (wave) => graph.apply('MatMul', [{ ...basis(16, wave), shape: [9, 16] }, x]);
      return scripted(graph, part(negativeSine), part(cosine));
    },
  ],
};

async function expectPhases(owner, spellings) {
  const [graph, body, feeds] = [new GraphBuilder(), new GraphBuilder(), {}];
  body.node('Identity', [scripted(body, 'y', 'x')], ['angle']);
  graph.define('own.Atan2', body, { inputs: ['y', 'x'], outputs: ['angle'] });
  for (const [name, [length, build]] of Object.entries(spellings)) {
    const input = graph.input(`frames for ${name}`, 'float32', ['frames', length, 1]);
    feeds[input] = framesOf(length);
    graph.node('Identity', [build(graph, input)], [name]);
    graph.output(name, 'float32');
  }
  await using model = await loadModel(graph.toModel(), { client: owner });
  for (const [name, { data }] of Object.entries(await runHere(model, feeds))) {
    const expected = phasesOf(feeds[`frames for ${name}`]);
    expect([...data], name).toEqual(expected.map((angle) => expect.closeTo(angle, 2)));
  }
}

describe('a phase is π on the negative axis, and 0 in silence', () => {
  test('however it is spelled', () => expectPhases(client, SPELLINGS));

  test.skipIf(onCpu)('on IREE', async () => {
    await using other = await createClient(iree);
    await expectPhases(other, { first: SPELLINGS['STFT and Gather'] });
  });

  test('when a stage ends between the transform and the angle', async () => {
    const build = (graph, x) => {
      const bins = dft(graph, x);
      const peaks = graph.apply('ReduceMax', [graph.apply('Abs', [x]), ints(1, 2)], {
        keepdims: 0,
      });
      const isKept = graph.apply('Less', [peaks, number(100)]);
      return traced(
        graph,
        ...gathered(graph, graph.apply('Compress', [bins, isKept], { axis: 0 })),
      );
    };
    using traces = listen('tensorport:trace');
    await expectPhases(client, { staged: [8, build] });
    expect(traces.messages.length).toBeGreaterThan(1);
  });
});

test('the phase of a conjugate is -π there', async () => {
  const graph = new GraphBuilder();
  const [y, x] = gathered(graph, dft(graph, graph.input('x', 'float32', [5, 8, 1])));
  graph.output(traced(graph, graph.apply('Neg', [y]), x), 'float32');
  await using model = await loadModel(graph.toModel(), { client });
  const [{ data }] = Object.values(await runHere(model, { x: framesOf(8) }));
  expect([...data]).toEqual(phasesOf(framesOf(8)).map((angle) => expect.closeTo(-angle, 3)));
});

test('for all other values the nodes mean what they say, and so does the transform', () => {
  const graph = new GraphBuilder();
  const [y, x] = ['y', 'x'].map((name) => graph.input(name, 'float32', [1, 1, 6]));
  const bins = dft(graph, graph.input('frames', 'float32', [5, 8, 1]));
  const [imaginary, real] = gathered(graph, bins).map((part) =>
    graph.apply('Gather', [part, ints(0)], { axis: 1 }),
  );
  // A layer with a filter that was pruned away is no transform.
  const weights = random([6, 1, 3]);
  weights.data.fill(0, 0, 3);
  const layers = [weights, random([6, 1, 3])].map((filters) => graph.apply('Conv', [x, filters]));
  const rectified = graph.apply('Relu', [real]);
  for (const name of [
    bins,
    traced(graph, y, x),
    scripted(graph, y, x),
    traced(graph, ...layers),
    traced(graph, rectified, real),
  ]) {
    graph.output(name, 'float32');
  }
  graph.output(graph.apply('Greater', [imaginary, number(0)]), 'bool');
  const row = (...values) => hostTensor('float32', [1, 1, 6], values);
  const feeds = { y: row(0, 0, 0, 1, -1, -0), x: row(-1, 0, 2, -1, -3, -1), frames: framesOf(8) };
  return expectAgreement(graph, [feeds], { absolute: 1e-4 });
});
