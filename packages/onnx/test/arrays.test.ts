// Every kind of array that a program may have is a model's source and its feed.

import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { runInNewContext } from 'node:vm';
import { hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { withoutExternalBuffers } from '@tensorport/tooling';
import { expect, onTestFinished, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { client, load, random, runHere } from './peer.js';

/** It adds its input, of any rank, to itself and to `weight`. */
function adding(dtype, weight = hostTensor(dtype, [], [0])) {
  const graph = new GraphBuilder();
  graph.node('Add', [graph.apply('Add', [graph.input('x', dtype), 'x']), weight], ['y']);
  graph.output('y', dtype);
  return graph;
}

/** Nine elements are more than a literal has, so this stays a view of the file. */
const WEIGHT = hostTensor('float32', [9], Array(9).fill(100));

async function expectSums(source, data) {
  await using model = await loadModel(source, { client });
  data.set([1, 2, 3, 4, 5, 6, 7, 8, 9]);
  const { y } = await runHere(model, { x: { dtype: 'float32', shape: [9], data } });
  expect([...y.data]).toEqual([102, 104, 106, 108, 110, 112, 114, 116, 118]);
}

test.for([
  ['a subarray', (Kind, length) => new Kind(length + 6).fill(7).subarray(3, 3 + length)],
  [
    "a part of Node's pool of Buffers",
    (Kind, length) => {
      const { buffer, byteOffset } = Buffer.allocUnsafe(8 + length * Kind.BYTES_PER_ELEMENT);
      return new Kind(buffer, byteOffset + 8, length);
    },
  ],
  ['an array of another realm', (Kind, length) => runInNewContext(`new ${Kind.name}(${length})`)],
  [
    'a SharedArrayBuffer',
    (Kind, length) => new Kind(new SharedArrayBuffer(length * Kind.BYTES_PER_ELEMENT)),
  ],
])('%s gives its own elements', ([, make]) => {
  const bytes = adding('float32', WEIGHT).toModel();
  const source = make(Uint8Array, bytes.length);
  source.set(bytes);
  return expectSums(source, make(Float32Array, 9));
});

test('feeds, shapes and options may be of another realm', async () => {
  await using model = await load(adding('float32'));
  const [feeds, options] = runInNewContext(
    "[{ x: { dtype: 'float32', shape: [2], data: Float32Array.of(1, 2) } }, { outputs: ['y'] }]",
  );
  expect([...(await runHere(model, feeds, options)).y.data]).toEqual([2, 4]);
});

test.for([
  ['Uint16Array', [0x3c00, 0xc000]],
  ['Float16Array', [1, -2]],
])('float16 comes in a %s', async ([name, values], { skip }) => {
  skip(!(name in globalThis), `this version of Node has no ${name}`);
  await using model = await load(adding('float16'));
  const x = { dtype: 'float16', shape: [2], data: globalThis[name].from(values) };
  expect((await runHere(model, { x })).y.data).toEqual(Uint16Array.of(0x4000, 0xc400));
});

test('scalars and sizes of zero go in and come out', async () => {
  await using model = await load(adding('float32'));
  for (const shape of [[], [0], [3, 0, 2], [5, 0]]) {
    const x = random(shape);
    expect((await runHere(model, { x })).y).toEqual({
      ...x,
      data: x.data.map((value) => 2 * value),
    });
  }
});

test('a mapped file works where external buffers are forbidden, as in Electron', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'tensorport-arrays-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const data = new Int32Array(2 ** 22).map((_, at) => at);
  const graph = new GraphBuilder();
  const table = { dtype: 'int32', shape: [data.length], data };
  graph.node('Gather', [table, graph.input('at', 'int64', [3])], ['y']);
  graph.output('y', 'int32');
  const path = join(folder, 'table.onnx');
  await writeFile(path, graph.toModel());
  const script = fileURLToPath(new URL('fixtures/look-up.js', import.meta.url));
  const env = { ...process.env, ...(await withoutExternalBuffers()) };
  expect(await promisify(execFile)(process.execPath, [script, path], { env })).toEqual({
    stdout: `0,5,${data.length - 1}\n`,
    stderr: '',
  });
});
