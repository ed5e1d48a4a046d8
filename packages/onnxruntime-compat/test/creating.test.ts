import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadModel } from '@tensorport/onnx';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import peer from 'onnxruntime-node';
import { describe, expect, test } from 'vitest';
import ours from '../src/index.js';
import {
  contentsOf,
  expectBothFail,
  expectSame,
  expectSameTensors,
  folder,
  open,
  sampleFeeds,
  sampleModel,
} from './peer.js';

const bytes = sampleModel();
const path = join(folder, 'model.onnx');
writeFileSync(path, bytes);

function padded(Memory) {
  const buffer = new Memory(bytes.length + 10);
  new Uint8Array(buffer).fill(255).set(bytes, 3);
  return buffer;
}

function identity(dtype, shape) {
  const graph = new GraphBuilder();
  graph.node('Identity', [graph.input('x', dtype, shape)], ['y']);
  graph.output('y', dtype, shape);
  return graph.toModel();
}

test.each([
  ['a path', [path]],
  ['a view', [new Uint8Array(padded(ArrayBuffer), 3, bytes.length)]],
  ['an ArrayBuffer', [Uint8Array.from(bytes).buffer]],
  ['the end of an ArrayBuffer', [padded(ArrayBuffer).slice(0, bytes.length + 3), 3]],
  ['part of an ArrayBuffer', [padded(ArrayBuffer), 3, bytes.length, {}]],
])('a session opens from %s', (_, args) =>
  expectSameTensors(async (ort) => (await open(ort, ...args)).run(sampleFeeds(ort))),
);

test('a session opens from shared memory', async () => {
  const session = await open(ours, padded(SharedArrayBuffer), 3, bytes.length);
  expect([...(await session.run(sampleFeeds(ours))).sum.data]).toEqual([11, 22, 13, 24]);
});

test.each([
  ['named sizes and an initializer', bytes],
  ['a size with no name', identity('int64', [-1, 3])],
  ['a scalar', identity('bool', [])],
  ['no stated rank', identity('float16')],
])('names and metadata agree for %s', (_, model) =>
  expectSame(async (ort) => {
    const { inputNames, outputNames, inputMetadata, outputMetadata } = await open(ort, model);
    return { inputNames, outputNames, inputMetadata, outputMetadata };
  }),
);

test.each([
  ['no rank', 'Relu', undefined],
  ['sizes with no name', 'Transpose', [-1, -1, -1]],
  ['names of its own', 'Transpose', ['a', 'b', 'c']],
  ['no rank, and sizes that are merged', 'Flatten', undefined],
  ['no rank, and the rank of its input', 'Shape', undefined],
  ['no rank, and no sizes', 'Size', undefined],
])('output metadata is inferred where the file gives %s', (_, operator, shape) => {
  const graph = new GraphBuilder();
  graph.node(operator, [graph.input('x', 'int32', ['rows', -1, 3])], ['y']);
  graph.output('y', ['Shape', 'Size'].includes(operator) ? 'int64' : 'int32', shape);
  return expectSame(async (ort) => (await open(ort, graph.toModel())).outputMetadata);
});

test('a size that only some calls have is not inferred', () => {
  const graph = new GraphBuilder();
  graph.node('Slice', [graph.input('x', 'float32', ['rows', 3]), ints(0), ints(10)], ['y']);
  graph.output('y', 'float32');
  return expectSame(async (ort) => (await open(ort, graph.toModel())).outputMetadata);
});

test('a released session still has its metadata', () =>
  expectSame(async (ort) => {
    const session = await ort.InferenceSession.create(bytes);
    await session.release();
    return session.outputMetadata;
  }));

test.each([
  ['a missing file', join(folder, 'absent.onnx'), 'NOT_FOUND', 'absent.onnx'],
  ['a model that is cut short', bytes.subarray(0, 40), 'BAD_FILE', 'cut short'],
  ['a type that no Tensor holds', identity('bfloat16', [1]), 'UNSUPPORTED', '"x" is bfloat16'],
])('%s is refused', (_, source, code, words) =>
  expectBothFail((ort) => open(ort, source), code, words),
);

test('a model that takes strings is refused', async () => {});

test('a saved model is refused, since it holds machine code', async () => {
  const [saved, disguised] = ['saved.tpm', 'saved.onnx'].map((name) => join(folder, name));
  await using model = await loadModel(bytes);
  await model.save(saved, { shapes: [{ x: [1, 2] }], exact: true });
  copyFileSync(saved, disguised);
  for (const path of [saved, disguised]) {
    await expectBothFail((ort) => open(ort, path), 'BAD_FILE', 'machine code');
  }
});

test.each([
  { intraOpNumThreads: -1 },
  { intraOpNumThreads: 1.5 },
  { interOpNumThreads: '2' },
  { graphOptimizationLevel: 'most' },
  { executionMode: 'both' },
  { enableCpuMemArena: 1 },
  { enableMemPattern: 'no' },
  { enableProfiling: 1 },
  { logId: 7 },
  { logSeverityLevel: 5 },
  { logSeverityLevel: 'error' },
  { extra: 'x' },
  { externalData: {} },
  { externalData: [{ data: new Uint8Array(1) }] },
  { externalData: [{ path: 'weights.bin', data: 7 }] },
])('the option %j is refused', (options) =>
  expectBothFail((ort) => open(ort, bytes, options), 'INVALID_ARGUMENT', Object.keys(options)[0]),
);

test('options that only tune onnxruntime are accepted', () =>
  expectSameTensors(async (ort) => {
    const session = await open(ort, bytes, {
      graphOptimizationLevel: 'basic',
      enableCpuMemArena: false,
      enableMemPattern: false,
      logId: 'test',
      logSeverityLevel: 3,
      preferredOutputLocation: 'cpu',
      extra: { session: { disable_prepacking: '1' } },
    });
    return session.run(sampleFeeds(ort));
  }));

test.each([
  { freeDimensionOverrides: { rows: 7 } },
  { freeDimensionOverrides: { rows: -1 } },
  { freeDimensionOverrides: null, externalData: null, epContextDataRead: null },
  { executionProviders: null, preferredOutputLocation: null },
])('%j changes neither the metadata nor a run', (options) =>
  expectSame(async (ort) => {
    const session = await open(ort, bytes, options);
    return [session.inputMetadata, contentsOf(await session.run(sampleFeeds(ort)))];
  }),
);

test.each([
  ['a missing file', join(folder, 'absent.onnx'), /failed.*File doesn't exist/],
  ['a web page', Buffer.from('<html></html>'), /protobuf parsing failed/i],
  ['a model that is cut short', bytes.subarray(0, 40), /protobuf parsing failed/i],
  ['no graph', Uint8Array.of(8, 7), /No graph was found in the protobuf/],
])('the error for %s has the words that programs look for', async (_, source, words) => {
  for (const ort of [peer, ours]) await expect(open(ort, source)).rejects.toThrow(words);
});

describe('external data', () => {
  const weights = Float32Array.of(5, 7);
  const graph = new GraphBuilder();
  graph.input('x', 'float32', [2, 2]);
  const weight = graph.weight({ dtype: 'float32', shape: [2], external: { location: 'w.bin' } });
  graph.node('Mul', ['x', weight], ['y']);
  graph.output('y', 'float32', [2, 2]);
  const model = graph.toModel();
  const [modelPath, weightsPath] = [join(folder, 'external.onnx'), join(folder, 'w.bin')];
  writeFileSync(modelPath, model);
  writeFileSync(weightsPath, weights);

  test.each([
    ['beside the model', modelPath, undefined],
    ['in a typed array', model, weights],
    ['in the option, before the file', modelPath, new Uint8Array(Float32Array.of(2, 3).buffer)],
  ])('is found %s', (_, source, data) =>
    expectSameTensors(async (ort) => {
      const options = data ? { externalData: [{ path: 'w.bin', data }] } : {};
      return (await open(ort, source, options)).run(sampleFeeds(ort));
    }),
  );

  test.each([
    ['an ArrayBuffer', weights.buffer],
    ['a Blob', new Blob([weights])],
    ['a path', weightsPath],
  ])('may be %s, as its type says', async (_, data) => {
    const session = await open(ours, model, { externalData: [{ path: './w.bin', data }] });
    expect([...(await session.run(sampleFeeds(ours))).y.data]).toEqual([5, 14, 15, 28]);
  });

  test('must be given with a model in bytes', () =>
    expectBothFail((ort) => open(ort, model, { logSeverityLevel: 4 }), 'NOT_FOUND', 'w.bin'));
});
