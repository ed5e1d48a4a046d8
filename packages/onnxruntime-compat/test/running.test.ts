import { hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import peer from 'onnxruntime-node';
import { expect, test } from 'vitest';
import ours from '../src/index.js';
import {
  contentsOf,
  expectBothFail,
  expectSame,
  expectSameTensors,
  open,
  sampleFeeds,
  sampleModel,
  tensorFor,
} from './peer.js';

const zeros = (ort, type, dims) => new ort.Tensor(type, [0, 0, 0, 0], dims);

test.each([
  ['no fetches', []],
  ['one name', [['negated']]],
  ['names out of order, and twice', [['negated', 'sum', 'negated']]],
  ['an object of nulls', [{ negated: null }]],
  ['options', [{ tag: 'a', logSeverityLevel: 3, terminate: true }]],
  ['names and options', [['sum'], { tag: 'a' }]],
])('a run with %s agrees', (_, rest) =>
  expectSameTensors(async (ort) => (await open(ort)).run(sampleFeeds(ort), ...rest)),
);

test('a preallocated tensor is filled, and the result is a copy', () =>
  expectSame(async (ort) => {
    const sum = zeros(ort, 'float32', [2, 2]);
    const outputs = await (await open(ort)).run(sampleFeeds(ort), { sum, negated: null });
    return [contentsOf({ sum }), contentsOf(outputs), outputs.sum.data.buffer === sum.data.buffer];
  }));

test('feeds that are not among inputNames are ignored', () =>
  expectSameTensors(async (ort) => {
    const bias = new ort.Tensor('float32', [0, 0]);
    return (await open(ort)).run({ ...sampleFeeds(ort), bias, other: 1 });
  }));

test('outputs are Tensors that can be changed, fed back and kept after a release', () =>
  expectSame(async (ort) => {
    const session = await ort.InferenceSession.create(sampleModel());
    const first = await session.run(sampleFeeds(ort));
    first.sum.data[0] = 100;
    const second = await session.run({ x: first.sum });
    await session.release();
    return [first.sum instanceof ort.Tensor, contentsOf(first), contentsOf(second)];
  }));

test('runs at once, of several sizes, each get their own result', () =>
  expectSame(async (ort) => {
    const session = await open(ort);
    const runs = [0, 1, 7, 7, 5].map((rows, run) => {
      const data = Float32Array.from({ length: 2 * rows }, (_, at) => at + run + 1);
      return session.run({ x: new ort.Tensor(data, [rows, 2]) });
    });
    return (await Promise.all(runs)).map(contentsOf);
  }));

test('a Tensor of another copy of onnxruntime-common is a feed', async () => {
  expect(peer.Tensor).not.toBe(ours.Tensor);
  await expectSameTensors(async (ort) => (await open(ort)).run(sampleFeeds(peer)));
});

test.each([
  ['no class', { location: 'cpu' }],
  ['more data than its dims take', { location: 'cpu', data: Float32Array.of(1, 2, 3, 4, 5) }],
  ['a view', { location: 'cpu', data: Float32Array.of(0, 1, 2, 3, 4, 5).subarray(1, 5) }],
  ['no location, as up to onnxruntime 1.16', {}],
])('a feed may have %s', (_, fields) =>
  expectSameTensors(async (ort) => {
    const x = { type: 'float32', dims: [2, 2], data: Float32Array.of(1, 2, 3, 4), ...fields };
    return (await open(ort)).run({ x: ort === peer ? { location: 'cpu', ...x } : x });
  }),
);

test.each([[[]], [[1]], [[1, 1]], [[2]]])('an input that is declared a scalar takes %j', (dims) => {
  const graph = new GraphBuilder();
  graph.node('Neg', [graph.input('x', 'float32', [])], ['y']);
  graph.output('y', 'float32', []);
  return expectSameTensors(async (ort) => {
    const x = new ort.Tensor(new Float32Array(dims[0] ?? 1).fill(3), dims);
    return (await open(ort, graph.toModel())).run({ x }, { logSeverityLevel: 4 });
  });
});

test('every numeric type goes in and comes out', () => {
  const types = ['bool', 'float16', 'float32', 'float64'].concat(
    [8, 16, 32, 64].flatMap((bits) => [`int${bits}`, `uint${bits}`]),
  );
  const graph = new GraphBuilder();
  for (const type of types) {
    graph.node('Transpose', [graph.input(type, type, [2, 2])], [`${type}_out`]);
    graph.output(`${type}_out`, type, [2, 2]);
  }
  return expectSameTensors(async (ort) => {
    const feeds = types.map((type) => {
      const { data } = hostTensor(type, [2, 2], [1, 0, 1, 1]);
      return [type, tensorFor(ort, type, data, [2, 2])];
    });
    return (await open(ort, graph.toModel())).run(Object.fromEntries(feeds));
  });
});

test('an input of no stated rank takes any', () => {
  const graph = new GraphBuilder();
  graph.node('Neg', [graph.input('x', 'float32')], ['y']);
  graph.output('y', 'float32');
  return expectSameTensors(async (ort) => (await open(ort, graph.toModel())).run(sampleFeeds(ort)));
});

test.each([
  ['of another type', (ort) => zeros(ort, 'int32', [2, 2])],
  ['of another rank', (ort) => zeros(ort, 'float32', [4])],
  ['of another size', (ort) => zeros(ort, 'float32', [1, 4])],
  ['of strings', (ort) => new ort.Tensor(['a', 'b'], [1, 2])],
  ['that is no Tensor', () => Float32Array.of(1, 2)],
  ['that is null', () => null],
])('a feed %s is refused, and the session still runs', (_, make) =>
  expectBothFail(
    async (ort) => {
      const session = await open(ort);
      const failure = await session.run({ x: make(ort) }).catch((error) => error);
      await session.run(sampleFeeds(ort));
      if (failure instanceof Error) throw failure;
    },
    'INVALID_ARGUMENT',
    'input "x"',
  ),
);

test('a disposed feed is refused', () =>
  expectBothFail(
    async (ort) => {
      const feeds = sampleFeeds(ort);
      feeds.x.dispose();
      await (await open(ort)).run(feeds);
    },
    'DISPOSED',
    'input "x"',
    'Error',
  ));

test.each([
  ['a preallocated type', (ort) => ({ sum: zeros(ort, 'int32', [2, 2]) }), 'output "sum"'],
  ['a preallocated shape', (ort) => ({ sum: zeros(ort, 'float32', [4, 1]) }), 'output "sum"'],
  ['tag', () => ({ tag: 1 }), 'tag'],
  ['logSeverityLevel', () => ({ logSeverityLevel: 9 }), 'logSeverityLevel'],
])('%s that is wrong is refused', (_, make, words) =>
  expectBothFail(
    async (ort) => (await open(ort)).run(sampleFeeds(ort), make(ort)),
    'INVALID_ARGUMENT',
    words,
  ),
);

test.each([
  ['a missing feed', () => [{}]],
  ['an unknown fetch', (ort) => [sampleFeeds(ort), ['absent']]],
])('%s gives the very same error', (_, make) =>
  expectSame(async (ort) => (await open(ort)).run(...make(ort)).catch(String)),
);

test.each([
  ['run', (session, ort) => session.run(sampleFeeds(ort))],
  ['release', (session) => session.release()],
  ['endProfiling', (session) => session.endProfiling()],
])('%s fails after a release', (_, call) =>
  expectBothFail(
    async (ort) => {
      const session = await ort.InferenceSession.create(sampleModel());
      await session.release();
      await call(session, ort);
    },
    'DISPOSED',
    'session',
  ),
);

test('a release waits for the runs that came before it', async () => {
  const session = await ours.InferenceSession.create(sampleModel());
  const [{ sum }] = await Promise.all([session.run(sampleFeeds(ours)), session.release()]);
  expect([...sum.data]).toEqual([11, 22, 13, 24]);
});
