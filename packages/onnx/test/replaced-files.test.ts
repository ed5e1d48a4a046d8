import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { evict } from '@tensorport/weights-mmap/onnx';
import { afterAll, expect, test, vi } from 'vitest';
import { loadModel } from '../src/index.js';
import { client, failure, runHere } from './peer.js';

const folder = fs.mkdtempSync(join(tmpdir(), 'tensorport-replaced-'));
afterAll(() => fs.rmSync(folder, { recursive: true }));

/** The table has 16 MiB, so its file is one of those that are mapped while they are read. */
const [ROWS, WIDTH] = [8192, 512];
const filled = (shape, value) =>
  hostTensor('float32', shape, new Float32Array(shape[0] * shape[1]).fill(value));

/** Each element of `y` is `WIDTH * value²`, and each of `z` is twice that. */
function filesOf(value, isExternal) {
  const parts = [];
  const stored = ({ data, ...type }) => {
    if (!isExternal) return { ...type, data };
    const offset = parts.reduce((total, part) => total + part.length, 0);
    parts.push(Buffer.from(data.buffer));
    return { ...type, external: { location: 'data', offset } };
  };
  const graph = new GraphBuilder();
  const table = graph.weight(stored(filled([ROWS, WIDTH], value)));
  const layer = graph.weight(stored(filled([WIDTH, WIDTH], value)));
  const rows = graph.apply('Gather', [table, graph.input('ids', 'int64', ['n'])]);
  graph.node('MatMul', [rows, layer], ['y']);
  graph.node('MatMul', [rows, graph.apply('Add', [layer, layer])], ['z']);
  graph.output('y', 'float32');
  graph.output('z', 'float32');
  return { model: graph.toModel(), ...(isExternal && { data: Buffer.concat(parts) }) };
}

function deploy(files, flag = 'w') {
  for (const [name, bytes] of Object.entries(files)) {
    fs.writeFileSync(join(folder, name), bytes, { flag });
  }
  return join(folder, 'model');
}

async function valuesOf(model, output, count) {
  const ids = ints(...Array.from({ length: count }, (_, at) => ROWS - 1 - at));
  return [...new Set((await runHere(model, { ids }, { outputs: [output] }))[output].data)];
}

test.each([
  ['inline', false],
  ['external', true],
])('a model with %s weights outlives its files, for new shapes too', async (_, isExternal) => {
  const path = deploy(filesOf(1, isExternal));
  await using used = await loadModel(path, { client });
  await using unused = await loadModel(path, { client });
  expect(await valuesOf(used, 'y', 2)).toEqual([WIDTH]);
  // Evictions take turns, so the layer's own bytes have left memory after this one.
  await evict(new Uint8Array(1 << 20));

  const newer = filesOf(3, isExternal);
  deploy(newer, 'r+');
  expect(await valuesOf(used, 'z', 2)).toEqual([2 * WIDTH]);
  await using next = await loadModel(path, { client });
  for (const name of Object.keys(newer)) fs.truncateSync(join(folder, name));
  expect(await valuesOf(used, 'y', 40)).toEqual([WIDTH]);
  expect(await valuesOf(unused, 'y', 2)).toEqual([WIDTH]);
  expect(await valuesOf(next, 'y', 2)).toEqual([9 * WIDTH]);
});

test('a saved model outlives its file', async () => {
  const path = join(folder, 'model.tpm');
  await using original = await loadModel(filesOf(1, false).model, { client });
  await original.save(path, { shapes: [{ ids: [2] }], exact: true });
  await using saved = await loadModel(path, { client });
  fs.truncateSync(path);
  expect(await valuesOf(saved, 'z', 2)).toEqual([2 * WIDTH]);
});

test.each([false, true])('a client that takes ONNX gets the old bytes (%#)', async (isExternal) => {
  const files = filesOf(1, isExternal);
  const compile = vi.fn(async () => ({ [Symbol.dispose]() {} }));
  const takingOnnx = { ...client, formats: ['onnx'], compile };
  await using model = await loadModel(deploy(files), { client: takingOnnx });
  deploy(filesOf(3, isExternal));
  await model.warmUp([{ ids: [5] }]);
  const { source, externalData } = compile.mock.lastCall[0];
  const given = { model: [source], ...externalData?.contents };
  expect(Object.keys(given)).toEqual(Object.keys(files));
  for (const name in files) expect(Buffer.concat(given[name]).equals(files[name])).toBe(true);
});

test.each([
  ['overwritten', (files) => deploy(files, 'r+')],
  ['truncated', () => fs.truncateSync(join(folder, 'data'))],
])('a file that is %s while it is loaded is an error', async (_, change) => {
  const path = deploy(filesOf(1, true));
  let changes = 0;
  const options = {
    // The client is asked for between the parsing of the graph and the reading of its weights.
    get client() {
      const isOpen = fs.readFileSync('/proc/self/maps', 'utf8').includes(join(folder, 'data'));
      if (isOpen && changes++ === 0) change(filesOf(3, true));
      return client;
    },
  };
  await expect(loadModel(path, options)).rejects.toMatchObject(
    failure('BAD_FILE', join(folder, 'data'), 'was changed'),
  );
});
