import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hostTensor } from '@tensorport/core';
import { aligned, encodeHeader } from '@tensorport/graph';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { afterAll, describe, expect, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { client, expectClose, failure, listen, load, openPeer, random, runHere } from './peer.js';

const folder = await mkdtemp(join(tmpdir(), 'tensorport-coverage-'));
afterAll(() => rm(folder, { recursive: true }));

let fileCount = 0;
async function save(graph, shapes, options?) {
  const path = join(folder, `${fileCount++}.tpm`);
  await using model = await load(graph);
  await model.save(path, { shapes, ...options });
  return path;
}

async function expectSaved(graph, shapes, calls, options?) {
  const model = await loadModel(await save(graph, shapes, options), { client });
  await using peer = await openPeer(graph.toModel());
  using compiles = listen('tensorport:compile');
  for (const feeds of calls) expectClose(await runHere(model, feeds), await peer.run(feeds));
  expect(compiles.messages).toEqual([]);
  return model;
}

function graphOf(inputs, build) {
  const graph = new GraphBuilder();
  for (const [name, shape] of Object.entries(inputs)) graph.input(name, 'float32', shape);
  graph.output(build(graph), 'float32');
  return graph;
}

const upTo = (largest) => Array.from({ length: largest }, (_, at) => at + 1);
const vector = (n) => ({ x: random([n]) });

describe('every smaller size runs', () => {
  test('on both sides of a bound', async () => {
    const head = graphOf({ x: ['n'] }, (graph) => graph.apply('Slice', ['x', ints(0), ints(4)]));
    await using _ = await expectSaved(head, [{ x: [8] }], upTo(8).map(vector));
  });

  test('where a size of 1 broadcasts, and sizes that the model refuses are refused', async () => {
    const sum = graphOf({ x: ['n'], y: ['m'] }, (graph) => graph.apply('Add', ['x', 'y']));
    const pair = (n, m) => ({ x: random([n]), y: random([m], 'float32', 2) });
    const calls = upTo(5).flatMap((n) => [pair(n, n), pair(1, n), pair(n, 1)]);
    await using model = await expectSaved(sum, [{ x: [5], y: [5] }], calls);
    await expect(model.run(pair(2, 3))).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', 'takes "x" [1 to 5], "y" [1 to 5], but', 'disagree'),
    );
  });

  test('of those that the model takes', async () => {
    const rows = graphOf({ x: ['n'] }, (graph) => graph.apply('Reshape', ['x', ints(-1, 3)]));
    await using model = await expectSaved(rows, [{ x: [12] }], [3, 6, 9, 12].map(vector));
    await expect(model.run(vector(4))).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
    await expect(save(rows, [{ x: [13] }])).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', '(Reshape)'),
    );
  });

  test('in both branches of an If on an input', async () => {
    const branch = (operator) => graphOf({}, (graph) => graph.apply(operator, ['x']));
    const choice = graphOf({ x: ['n'] }, (graph) =>
      graph.apply('If', [graph.input('c', 'bool', [1])], {
        then_branch: branch('Neg'),
        else_branch: branch('Softmax'),
      }),
    );
    const call = (c, n) => ({ ...vector(n), c: hostTensor('bool', [1], [c]) });
    const calls = upTo(4).flatMap((n) => [call(0, n), call(1, n)]);
    await using model = await expectSaved(choice, [{ x: [4], c: [1] }], calls);
    await model.warmUp([{ x: [2], c: [1] }]);
    await expect(model.warmUp([{ x: [5], c: [1] }])).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', '"x" [1 to 4]'),
    );
  });
});

test('a model that needs a program for each size is saved only for exact shapes', async () => {
  const filter = graphOf({ x: [1, 1, 50], w: [1, 1, 'k'] }, (graph) =>
    graph.apply('Conv', ['x', 'w']),
  );
  const shapes = [{ x: [1, 1, 50], w: [1, 1, 40] }];
  await expect(save(filter, shapes)).rejects.toMatchObject(failure('UNSUPPORTED', 'exact: true'));
  const call = (k) => ({ x: random([1, 1, 50]), w: random([1, 1, k]) });
  await using model = await expectSaved(filter, shapes, [call(40)], { exact: true });
  await expect(model.run(call(39))).rejects.toMatchObject(
    failure('INVALID_ARGUMENT', '"w" [1, 1, 40], but'),
  );
});

test('a header that makes no sense is refused, even with the right checksum', async () => {
  const scaled = graphOf({ x: ['n', 300] }, (graph) => graph.apply('Mul', ['x', random([300])]));
  const bytes = await readFile(await save(scaled, [{ x: [4, 300] }]));
  const headerEnd = 24 + bytes.readUInt32LE(20);
  const openWith = (change, options: object = { client }) => {
    const header = JSON.parse(bytes.toString('utf8', 24, headerEnd));
    change(header, header.variants[0]);
    const parts = [
      encodeHeader(header, bytes.readUInt32LE(16)),
      bytes.subarray(aligned(headerEnd)),
    ];
    return loadModel(Buffer.concat(parts), { ...options, allowSaved: true });
  };
  await (await openWith(() => {})).dispose();
  const rename = (header) => Object.assign(header, { backend: 'another-backend' });
  await expect(openWith(rename, {})).rejects.toMatchObject(
    failure('INCOMPATIBLE_ARTIFACT', '"another-backend"'),
  );
  for (const change of [
    (header) => Object.assign(header, { variants: [null] }),
    (header) => Object.assign(header.weights[0], { byteOffset: header.bodyLength }),
    (header) => Object.assign(header.weights[0], { shape: [299] }),
    (header) => Object.assign(header.weights[0], { dtype: 'constructor' }),
    (_, { factors }) => factors.splice(0, 1, { dividend: [[1, 0]], divisor: 2 }),
    (_, { guards }) => guards.push({ size: [[1, 99]], sign: 0, holds: true }),
    (_, { program }) => program.constants.push(7),
    (_, { program }) => program.inputs.push('absent'),
    (_, { program }) => program.outputs.splice(0, 1, 'other'),
  ]) {
    await expect(openWith(change), `${change}`).rejects.toMatchObject(
      failure('BAD_FILE', 'header'),
    );
  }
});
