import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { TensorportError } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { client, failure, load, random, runHere } from './peer.js';

const folder = await mkdtemp(join(tmpdir(), 'tensorport-onnx-'));
afterAll(() => rm(folder, { recursive: true }));

const open = (source) => loadModel(source, { client });

function graphOf(build) {
  const graph = new GraphBuilder();
  graph.output(build(graph, graph.input('x', 'float32', [3])) ?? 'y', 'float32');
  return graph;
}

const weight = random([5, 3]);
const bytes = graphOf((graph, x) => graph.apply('Mul', [x, weight])).toModel();
const ones = { x: { dtype: 'float32', shape: [3], data: new Float32Array([1, 1, 1]) } };

test('a model opens from a path, a URL or bytes at any alignment', async () => {
  const path = join(folder, 'modèle 1.onnx');
  await writeFile(path, bytes);
  const shifted = [1, 2, 3].map((by) => Buffer.concat([Buffer.alloc(by), bytes]).subarray(by));
  for (const source of [path, pathToFileURL(path), ...shifted]) {
    await using model = await open(source);
    if (source instanceof Buffer) source.fill(0);
    expect((await runHere(model, ones)).v0).toEqual(weight);
  }
});

test('a file that cannot be read is named', async () => {
  await expect(open(join(folder, 'absent.onnx'))).rejects.toMatchObject(
    failure('NOT_FOUND', 'absent.onnx'),
  );
  await expect(open(folder)).rejects.toMatchObject(failure('BAD_FILE', folder));
  for (const source of [42, new URL('https://example.invalid/model.onnx')]) {
    await expect(open(source)).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
  }
});

test.each([
  ['', 'is empty'],
  ['version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n', 'git lfs pull'],
  ['\n<!DOCTYPE html><title>404</title>', 'web page'],
  ['{"model_type": "bert"}', 'is not ONNX'],
])('the text %j is told from a model', async (text, cause) => {
  const path = join(folder, 'download.onnx');
  await writeFile(path, text);
  await expect(open(path)).rejects.toMatchObject(failure('BAD_FILE', 'download.onnx', cause));
});

test('a model that is cut short anywhere is a bad file', async () => {
  for (let length = 1; length < bytes.length; length++) {
    await expect(open(bytes.subarray(0, length))).rejects.toMatchObject(
      failure('BAD_FILE', 'cut short'),
    );
  }
});

test('a damaged model opens or gets a coded error', () =>
  fc.assert(
    fc.asyncProperty(fc.nat(bytes.length - 1), fc.nat(255), async (at, byte) => {
      const outcome = await open(bytes.with(at, byte)).catch((error) => error);
      if (!(outcome instanceof Error)) return outcome.dispose();
      expect(outcome).toBeInstanceOf(TensorportError);
      expect(outcome.code).not.toBe('INTERNAL');
    }),
    { seed: 5, numRuns: 2000 },
  ));

test('one error lists everything that is not supported', async () => {
  const graph = graphOf((graph, x) => {
    graph.port('input', 'lists', { sequence: { sequence: 'int32' } });
    const inner = new GraphBuilder('inner');
    inner.apply('Nested', [x]);
    const first = graph.apply('Zeta', [graph.apply('Zeta', [x], { body: inner })]);
    return graph.apply('com.example.Alpha', [graph.apply('Relu', [first])]);
  });
  await expect(load(graph)).rejects.toMatchObject(
    failure('UNSUPPORTED', 'Nested, Zeta, com.example.Alpha, the sequence type of "lists".'),
  );
  const future = graphOf((graph, x) => graph.apply('Relu', [x]));
  await expect(load(future, 99)).rejects.toMatchObject(failure('UNSUPPORTED', 'operator set 99'));
});

test('an attribute that is not implemented is never ignored', async () => {
  await using model = await load(graphOf((graph, x) => graph.apply('Relu', [x], { slope: 2 })));
  await expect(model.run(ones)).rejects.toMatchObject(failure('UNSUPPORTED', '(Relu)', '"slope"'));
});

test.each([
  ['"y_node" (Add) is part of a cycle', (graph, x) => graph.node('Add', [x, 'y'], ['y'])],
  ['reads the undefined value "z"', (graph, x) => graph.node('Add', [x, 'z'], ['y'])],
  ['defines "x" a second time', (graph, x) => graph.node('Neg', [x], [x])],
  ['no node computes the output "y"', () => {}],
  ['(Add) lacks input 1', (graph, x) => graph.node('Add', [x], ['y'])],
  ['takes at most 1', (graph, x) => graph.node('Neg', [x, x], ['y'])],
  ['takes 64 bytes, but has 60', (graph) => graph.weight({ ...weight, shape: [16] })],
])('a broken graph is a bad file: %s', async (problem, build) => {
  await expect(load(graphOf(build))).rejects.toMatchObject(failure('BAD_FILE', problem));
});

test('a graph that the file holds in two pieces is merged, as protobuf specifies', async () => {
  const more = new GraphBuilder();
  more.node('Neg', ['x'], ['negated']);
  more.output('negated', 'float32');
  await using model = await open(Buffer.concat([bytes, more.toModel()]));
  const outputs = await runHere(model, ones);
  expect(Object.keys(outputs)).toHaveLength(2);
  expect([...outputs.negated.data]).toEqual([-1, -1, -1]);
});
