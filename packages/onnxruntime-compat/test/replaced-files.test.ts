import { mkdtempSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import ours from '../src/index.js';
import { folder, open } from './peer.js';

const WIDTH = 512;
/** A table of so many rows has 16 MiB, so its file is mapped while it is read. */
const MANY = 8192;

/** The files of a model that looks rows up in a table that is full of `value`. */
function filesOf(value, rows, isExternal) {
  const data = new Float32Array(rows * WIDTH).fill(value);
  const where = isExternal ? { external: { location: 'data', offset: 0 } } : { data };
  const graph = new GraphBuilder();
  const table = graph.weight({ dtype: 'float32', shape: [rows, WIDTH], ...where });
  graph.node('Gather', [table, graph.input('ids', 'int64', ['n'])], ['y']);
  graph.output('y', 'float32', ['n', WIDTH]);
  return { 'model.onnx': graph.toModel(), ...(isExternal && { data }) };
}

const byPath = (place) => open(ours, join(place, 'model.onnx'));
const byBytes = (place) =>
  open(ours, readFileSync(join(place, 'model.onnx')), {
    externalData: [{ path: 'data', data: join(place, 'data') }],
  });

test.each([
  ['a small file', 8, false, byPath],
  ['a large file', MANY, false, byPath],
  ['external data', MANY, true, byPath],
  ['external data that an option names', MANY, true, byBytes],
])('a session outlives %s, for new shapes too', async (_, rows, isExternal, openIn) => {
  const place = mkdtempSync(join(folder, 'deployed-'));
  const deploy = (value) =>
    Object.entries(filesOf(value, rows, isExternal)).map(([name, bytes]) => {
      writeFileSync(join(place, name), bytes);
      return join(place, name);
    });
  const valuesOf = async (session, count) => {
    const ids = new ours.Tensor('int64', new BigInt64Array(count).fill(BigInt(rows - 1)), [count]);
    return [...new Set((await session.run({ ids })).y.data)];
  };

  deploy(1);
  const old = await openIn(place);
  const paths = deploy(3);
  expect(await valuesOf(old, 1)).toEqual([1]);
  const next = await openIn(place);
  for (const path of paths) truncateSync(path);
  expect(await valuesOf(old, 40)).toEqual([1]);
  expect(await valuesOf(next, 1)).toEqual([3]);
});
