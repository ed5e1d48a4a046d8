import * as fs from 'node:fs';
import { join } from 'node:path';
import { createClient } from '@tensorport/core';
import pjrt from '@tensorport/pjrt';
import { afterAll, describe, expect, test, vi } from 'vitest';
import weightsMmap, { openWeights, WeightsContext } from '../src/index.js';
import { MappedFile } from '../src/mapped-file.js';
import { expectError, fileWith, floats, folderWith, safetensors, vector } from './samples.js';

const [client, host] = await Promise.all([createClient(pjrt), createClient(weightsMmap)]);
afterAll(() => Promise.all([client.dispose(), host.dispose()]));

const COUNT = 1 << 20;
const TIME = new Date(2020, 0);
const filledWith = (value, shift = 0) =>
  safetensors(
    { x: floats(0, COUNT) },
    Buffer.from(new Float32Array(COUNT).fill(value).buffer),
    shift,
  );

function ones(shift = 0) {
  const path = fileWith(filledWith(1, shift));
  fs.utimesSync(path, TIME, TIME);
  return path;
}

const overwrite = (path) => fs.writeFileSync(path, filledWith(2), { flag: 'r+' });
const expectChanged = (work, path) => expectError(work, 'BAD_FILE', path, 'was changed');
const bytesInUse = () => client.devices[0].memoryStats().bytesInUse;

const SUM = {
  format: 'stablehlo',
  source: `func.func @main(%x: tensor<${COUNT}xf32>) -> tensor<f32> {
    %zero = stablehlo.constant dense<0.0> : tensor<f32>
    %y = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0]
      : (tensor<${COUNT}xf32>, tensor<f32>) -> tensor<f32>
    return %y : tensor<f32>
  }`,
};
const sum = await client.compile(SUM);

test.each(
  Object.entries({
    truncated: (path) => fs.truncateSync(path),
    'copied over': (path) => fs.copyFileSync(fileWith(filledWith(2)), path),
    'overwritten in place': overwrite,
    'overwritten, with its time put back': (path) => {
      overwrite(path);
      fs.utimesSync(path, TIME, TIME);
    },
    'overwritten under another name': (path) => {
      fs.linkSync(path, `${path}.link`);
      fs.rmSync(path);
      overwrite(`${path}.link`);
    },
  }),
)('every use of a file that was %s is an error', async (_, change) => {
  const path = ones();
  using context = new WeightsContext();
  const [weights, mapping] = [await context.open(path), await context.map(path)];
  const [held, bytes] = [weights.get('x'), weights.bytes('x')];
  using borrowed = await client.tensor(held, { copy: 'never' });
  using copied = await client.tensor(held);
  using mapped = await host.weight(weights, 'x');
  using moved = await mapped.to(client.devices[0]);
  using buffer = await borrowed.toBuffer();
  using bound = await client.compile(SUM, { constants: [borrowed] });
  using computed = await bound.run([]);
  const before = bytesInUse();

  change(path);
  for (const use of [
    () => weights.get('x'),
    () => weights.bytes('x'),
    () => mapping.bytes(),
    ...['always', 'if-needed', 'never'].map((copy) => () => client.tensor(held, { copy })),
    () => client.buffer(bytes.subarray(1), { copy: 'if-needed' }),
    () => client.loadExecutable(bytes),
    () => client.compile(SUM, { constants: [borrowed] }),
    () => openWeights(bytes),
    () => host.weight(weights, 'x'),
    () => mapped.to(client.devices[0]),
    ...[borrowed, mapped, moved, buffer].map((tensor) => () => tensor.read()),
    () => borrowed.read({ length: 1 }),
    () => borrowed.readSync(),
    ...[held, borrowed, moved].map((input) => () => sum.run([input])),
    () => sum.runSync([borrowed]),
    () => sum.runAcross([[borrowed]]),
    () => bound.run([]),
  ]) {
    await expectChanged(use, path);
  }
  expect(bytesInUse()).toBe(before);
  using fromCopy = await sum.run([copied]);
  expect([...fromCopy[0].readSync(), ...computed[0].readSync()]).toEqual([COUNT, COUNT]);
  context.dispose();
  await expectChanged(() => bound.run([]), path);
});

test.each(
  Object.entries({
    deleted: (path) => fs.rmSync(path),
    'renamed over': (path) => fs.renameSync(fileWith(filledWith(2)), path),
    'renamed, and written anew': (path) => {
      fs.renameSync(path, `${path}.old`);
      fs.writeFileSync(path, filledWith(2));
    },
    linked: (path) => fs.linkSync(path, `${path}.link`),
    'made read-only': (path) => fs.chmodSync(path, 0o400),
  }),
)('a file that was %s keeps its values', async (_, change) => {
  const path = ones();
  using weights = await openWeights(path);
  using borrowed = await client.tensor(weights.get('x'), { copy: 'never' });
  change(path);
  using outputs = await sum.run([borrowed]);
  expect([outputs[0].readSync()[0], weights.get('x').data.at(-1)]).toEqual([COUNT, 1]);
});

describe('a change is noticed while', () => {
  test.each([0, 8])('data %d bytes out of line is uploaded and run', async (shift) => {
    const path = ones(shift);
    using weights = await openWeights(path);
    const placing = client.tensor(weights.get('x'), { copy: 'if-needed' });
    const running = shift === 0 ? sum.run([await placing]) : placing;
    fs.truncateSync(path);
    await expectChanged(running, path);
  });

  test.each(
    Object.entries({
      overwritten: (path) => fs.writeFileSync(path, vector('a', [3])),
      replaced: (path) => fs.renameSync(fileWith(vector('a', [3])), path),
    }),
  )('shards are opened, and the first is %s', async (_, change) => {
    const index = JSON.stringify({ weight_map: { a: 'first', b: 'second' } });
    const folder = folderWith({ index, first: vector('a', [1]), second: vector('b', [2]) });
    const { read } = MappedFile.prototype;
    using _spy = vi.spyOn(MappedFile.prototype, 'read').mockImplementation(function (...range) {
      if (this.path.endsWith('second')) change(join(folder, 'first'));
      return read.apply(this, range);
    });
    await expectChanged(openWeights(join(folder, 'index')), join(folder, 'first'));
  });
});

test.each([false, true])(
  'a context opens a rewritten file anew (inMemory: %s)',
  async (inMemory) => {
    const path = ones();
    using context = new WeightsContext();
    await context.open(path, { inMemory });
    overwrite(path);
    fs.utimesSync(path, TIME, TIME);
    expect((await context.open(path, { inMemory })).get('x').data.at(-1)).toBe(2);
  },
);
