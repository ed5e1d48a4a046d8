// The peer writes each .ort file, and what it makes of that file is the expected value.

import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient, hostTensor } from '@tensorport/core';
import { bytesOf } from '@tensorport/core/backend';
import cpu from '@tensorport/cpu';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import ort from 'onnxruntime-node';
import { afterAll, expect, test, vi } from 'vitest';
import { loadModel } from '../src/index.js';
import { copyModel, describeModel } from '../src/tools.js';
import { expectClose, failure, openPeer, random, runHere } from './peer.js';
import { branch, flag, loopBody, looping, number, start } from './subgraphs.js';

const folder = await mkdtemp(join(tmpdir(), 'tensorport-ort-'));
const client = await createClient(cpu);
afterAll(() => Promise.all([client.dispose(), rm(folder, { recursive: true })]));

const at = (name) => join(folder, name);

async function converted(graph, name, options = {}) {
  const session = await ort.InferenceSession.create(graph.toModel(), {
    graphOptimizationLevel: 'basic',
    logSeverityLevel: 4,
    optimizedModelFilePath: at(name),
    ...options,
  });
  await session.release();
  return at(name);
}

async function expectSame(source, reference, feeds) {
  await using model = await loadModel(source, { client });
  await using peer = await openPeer(reference);
  expectClose(await runHere(model, feeds), await peer.run(feeds));
}

/** It has attributes of each kind, and an integer that no double holds. */
function layers(weights = random([8, 300])) {
  const graph = new GraphBuilder();
  const x = graph.input('x', 'float32', ['rows', weights.shape[0]]);
  const sums = graph.apply('Gemm', [x, graph.weight(weights)], { alpha: { float: 0.5 } });
  const rest = graph.apply('Slice', [sums, ints(1), ints(2n ** 63n - 1n), ints(-1)]);
  const padded = graph.apply('Pad', [rest, ints(0, 1, 0, 1)], { mode: 'edge' });
  const value = hostTensor('float32', [1], [3]);
  const threes = graph.apply('ConstantOfShape', [graph.apply('Shape', [padded])], { value });
  const soft = graph.apply('Softmax', [graph.apply('Mul', [padded, threes])], { axis: -2 });
  graph.node('Transpose', [soft], ['y'], { perm: [1, 0] });
  graph.output('y', 'float32');
  return graph;
}

const rows = { x: random([3, 8]) };

test('a file is told by its content, from a path or from bytes', async () => {
  const path = await converted(layers(), 'layers.ort');
  const bytes = await readFile(path);
  await writeFile(at('renamed.bin'), bytes);
  for (const source of [path, bytes, at('renamed.bin')]) await expectSame(source, path, rows);
  expect(await describeModel(path)).toMatchObject({
    inputs: [{ name: 'x', dtype: 'float32', shape: ['rows', 8] }],
    operators: expect.arrayContaining([{ domain: '', name: 'Gemm', opset: 21, count: 1 }]),
  });
});

test('optimizations that are saved for later are passed over', async () => {
  const graph = new GraphBuilder();
  const x = graph.input('x', 'float32', [1, 2, 5, 5]);
  graph.node('Relu', [graph.apply('Conv', [x, random([3, 2, 3, 3])])], ['y']);
  graph.output('y', 'float32');
  const path = await converted(graph, 'runtime.ort', {
    graphOptimizationLevel: 'extended',
    extra: { optimization: { minimal_build_optimizations: 'save' } },
  });
  await expectSame(path, path, { x: random([1, 2, 5, 5]) });
});

test('subgraphs keep their weights and what they capture', async () => {
  const body = loopBody((inner) => {
    const then_branch = branch('MatMul', ['state', random([4, 4])]);
    const else_branch = branch('Add', ['x', number(2)]);
    const next = inner.apply('If', ['c'], { then_branch, else_branch });
    return [next];
  });
  const path = await converted(looping(body), 'loop.ort');
  await expectSame(path, path, { ...start(3), c: flag(true) });
});

test('strings, sparse weights, sequences and maps are kept', async () => {
  const graph = new GraphBuilder();
  const words = { dtype: 'string', shape: [2], data: ['grüß', ''] };
  graph.node('Gather', [words, graph.input('at', 'int64', [2])], ['picked']);
  graph.output('picked', 'string');
  const values = hostTensor('float32', [1], [5]);
  const sparse = graph.weight({ shape: [1, 2], values, indices: ints(1) });
  const sums = graph.apply('Add', [graph.input('x', 'float32', [1, 2]), sparse]);
  graph.node('ai.onnx.ml.ZipMap', [sums], ['maps'], {
    classlabels_strings: { strings: ['a', 'b'] },
  });
  graph.port('output', 'maps', { sequence: { keys: 'string', values: 'float32' } });
  const path = await converted(graph, 'rare.ort');
  const feeds = { at: ints(1, 0), x: hostTensor('float32', [1, 2], [1, 2]) };
  await using model = await loadModel(path, { client });
  using outputs = await model.run(feeds);
  expect(outputs.picked.data).toEqual(['', 'grüß']);
  expect(outputs.maps.map(Object.fromEntries)).toEqual([{ a: 1, b: 7 }]);
});

test('a mapped file can be saved, and may vanish once it is loaded', async () => {
  const graph = layers(random([1024, 4200]));
  const path = await converted(graph, 'large.ort');
  const feeds = { x: hostTensor('float32', [2, 1024], Array(2048).fill(2 ** -10)) };
  await using model = await loadModel(path, { client });
  await writeFile(path, '');
  await model.save(at('large.tpm'));
  await expectSame(at('large.tpm'), graph.toModel(), feeds);
});

test('a client that takes ONNX gets the graph, with the file as its external data', async () => {
  const path = await converted(layers(), 'handed.ort');
  const compile = vi.fn(async () => ({ [Symbol.dispose]() {} }));
  await using model = await loadModel(path, { client: { ...client, formats: ['onnx'], compile } });
  await model.warmUp([{ x: [3, 8] }]);
  const { source, externalData } = compile.mock.lastCall[0];
  await writeFile(at('handed.onnx'), source);
  for (const [location, pieces] of Object.entries(externalData.contents)) {
    await writeFile(at(location), pieces);
  }
  await expectSame(path, at('handed.onnx'), rows);
});

/** A file of 32-bit words, in which a table's fields each take one. Offsets only lead onward. */
class Words {
  #words = [0, 0x4d54524f];

  /** Adds words, and returns where they start. */
  add(...words) {
    return this.#words.push(...words) - words.length;
  }

  /** Adds a table with these slots, and returns where it starts. Its fields follow in order. */
  table(...slots) {
    const layout = new Uint16Array(16);
    layout.set([32, 4 + 4 * slots.length]);
    for (const [order, slot] of slots.entries()) layout[2 + slot] = 4 + 4 * order;
    this.add(...new Uint32Array(layout.buffer));
    return this.add(32, ...slots.map(() => 0));
  }

  set(word, value) {
    this.#words[word] = value;
  }

  link(from, to) {
    this.set(from, 4 * (to - from));
    return to;
  }

  /** A list at `from`, all of whose entries are the one table that has these slots. */
  repeat(from, count, ...slots) {
    const list = this.link(from, this.add(count, ...Array(count).fill(0)));
    const table = this.table(...slots);
    for (let entry = 1; entry <= count; entry++) this.link(list + entry, table);
    return table;
  }

  get bytes() {
    return bytesOf(Uint32Array.from(this.#words));
  }
}

/** Graphs in graphs. Each lists one node `width` times, whose attribute is the next graph. */
function nested(depth, width, version = '6') {
  const words = new Words();
  const session = words.link(0, words.table(0, 1));
  words.link(session + 1, words.add(1, version.charCodeAt(0)));
  let from = words.link(session + 2, words.table(7)) + 1;
  for (let level = 0; level < depth; level++) {
    const graph = words.link(from, words.table(2));
    const attribute = words.repeat(words.repeat(graph + 1, width, 10) + 1, 1, 2, 7);
    words.set(attribute + 1, 5);
    from = attribute + 2;
  }
  words.link(from, words.table());
  return words.bytes;
}

test.for([
  ['shared tables that multiply', nested(20, 10), failure('BAD_FILE', 'its own parts so often')],
  ['endless nesting', nested(2000, 1), failure('LIMIT_EXCEEDED', 'nest more than')],
  ['a later version', nested(1, 1, '9'), failure('UNSUPPORTED', 'version "9"')],
  ['a root that is its own offset', Buffer.from('\0\0\0\0ORTM'), failure('BAD_FILE', 'itself')],
])('a file with %s is refused', async ([, bytes, expected]) => {
  await expect(loadModel(bytes, { client })).rejects.toMatchObject(expected);
});

test('a file that is cut short is named', async () => {
  const bytes = await readFile(await converted(layers(), 'cut.ort'));
  await writeFile(at('cut.ort'), bytes.subarray(0, bytes.length / 2));
  await expect(loadModel(at('cut.ort'), { client })).rejects.toMatchObject(
    failure('BAD_FILE', 'cut.ort is an .ort file that is damaged or cut short'),
  );
});

test('a copy of an .ort file is ONNX that the peer takes, or else the same file', async () => {
  const path = await converted(layers(), 'source.ort');
  await copyModel(path, at('copy.onnx'));
  await expectSame(path, at('copy.onnx'), rows);
  const before = await readFile(path);
  await copyModel(path, path, { keepsOrt: true });
  expect(await readFile(path)).toEqual(before);
});

test('a copy holds its external data, even in the place of its source', async () => {
  const own = await mkdtemp(at('external-'));
  const [path, weights] = [join(own, 'model.onnx'), random([8, 300])];
  const external = { location: 'weights.bin', offset: 0 };
  await writeFile(join(own, 'weights.bin'), bytesOf(weights.data));
  await writeFile(path, layers({ dtype: 'float32', shape: [8, 300], external }).toModel());
  await copyModel(path, path);
  await rm(join(own, 'weights.bin'));
  expect(await readdir(own)).toEqual(['model.onnx']);
  await expectSame(layers(weights).toModel(), path, rows);
});
