import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createClient } from '@tensorport/core';
import pjrt from '@tensorport/pjrt';
import { withoutExternalBuffers } from '@tensorport/tooling';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import weightsMmap, { openWeights, WeightsContext } from '../src/index.js';
import {
  collectGarbage,
  expectError,
  expectUnmapped,
  fileWith,
  floatBytes,
  floats,
  mappingsOf,
  safetensors,
  vector,
} from './samples.js';

const client = await createClient(pjrt);
afterAll(() => client.dispose());

const valuesOf = async (tensor) => [...(await tensor.read())];

test.each([
  [0, 'if-needed', true],
  [0, 'never', true],
  [0, 'always', false],
  [8, 'if-needed', false],
  [1, 'if-needed', false],
])('data %d bytes out of line, with copy %s, is borrowed: %s', async (shift, copy, isBorrowed) => {
  using weights = await openWeights(fileWith(vector('x', [1, 2], shift)));
  using tensor = await client.tensor(weights.get('x'), { copy });
  expect(await valuesOf(tensor)).toEqual([1, 2]);
  weights.bytes('x').fill(0);
  expect(await valuesOf(tensor)).toEqual(isBorrowed ? [0, 0] : [1, 2]);
});

test('part of a view is borrowed at its own offset', async () => {
  using weights = await openWeights(fileWith(vector('x', [...Array(18).keys()])));
  const data = weights.get('x').data.subarray(16);
  using tensor = await client.tensor({ dtype: 'float32', shape: [2], data }, { copy: 'never' });
  expect(await valuesOf(tensor)).toEqual([16, 17]);
});

test.each([
  [vector('x', [1], 8), 'byte 72, and the device cpu:0 needs it aligned to 64'],
  [vector('x', [1], 1), 'byte 65, which is not aligned for its type'],
  [safetensors({ x: { ...floats(0, 1), dtype: 'F4', shape: [8] } }, floatBytes(1)), 'another form'],
])('never says why it cannot borrow (%#)', async (contents, reason) => {
  using weights = await openWeights(fileWith(contents));
  await expectError(client.tensor(weights.get('x'), { copy: 'never' }), 'INVALID_ARGUMENT', reason);
});

test('a borrowed tensor keeps the mapping for as long as it lives', async () => {
  const path = fileWith(vector('x', [1, 2]));
  const tensor = await openWeights(path).then(async (opened) => {
    using weights = opened;
    return await client.tensor(weights.get('x'), { copy: 'never' });
  });
  await collectGarbage();
  expect([mappingsOf(path), await valuesOf(tensor)]).toEqual([1, [1, 2]]);
  tensor.dispose();
  await expectUnmapped(path);
});

test('donating a borrowed tensor disposes it and leaves the mapping as it was', async () => {
  using weights = await openWeights(fileWith(vector('x', [1, 2])));
  using negate = await client.compile({
    format: 'stablehlo',
    source: `func.func @main(%x: tensor<2xf32> {tf.aliasing_output = 0 : i32}) -> tensor<2xf32> {
      %y = stablehlo.negate %x : tensor<2xf32>
      return %y : tensor<2xf32>
    }`,
  });
  const x = await client.tensor(weights.get('x'), { copy: 'never' });
  using outputs = await negate.run([x], { donate: [x] });
  expect(await valuesOf(outputs[0])).toEqual([-1, -2]);
  expect([...weights.get('x').data]).toEqual([1, 2]);
  await expectError(x.read(), 'DISPOSED');
});

test.each([0, 1])('ranges %d out of line are buffers and tensors that move', async (shift) => {
  const path = fileWith(vector('x', [1, 2], shift));
  await using host = await createClient(weightsMmap);
  const context = new WeightsContext();
  const buffer = await host.range(await context.map(path), { byteOffset: 64 + shift });
  const weight = await host.weight(await context.open(path), 'x');
  context.dispose();
  for (const tensor of [weight, await buffer.toTensor('float32', [2])]) {
    using moved = await tensor.to(client.devices[0]);
    expect([moved.device.client, await valuesOf(moved)]).toEqual([client, [1, 2]]);
    expect(await valuesOf(await moved.to(host.devices[0]))).toEqual([1, 2]);
  }
  await expectError(host.range({}), 'INVALID_ARGUMENT');
  await expectError(host.weight({}, 'x'), 'INVALID_ARGUMENT');
});

test('where external buffers are forbidden, a view is a copy', async () => {
  const source = `
    import { openWeights } from '@tensorport/weights-mmap';
    const weights = await openWeights(process.argv[1]);
    weights.get('x').data.fill(0);
    console.log(weights.get('x').data.join());`;
  const args = ['--input-type=module', '--eval', source, fileWith(vector('x', [1, 2]))];
  const env = { ...process.env, ...(await withoutExternalBuffers()) };
  expect(execFileSync(process.execPath, args, { env, encoding: 'utf8' })).toBe('1,2\n');
});

test('four processes that borrow a 500 MB file hold it once between them', async () => {
  const [pieces, pieceLength] = [125, 1_000_000];
  const path = fileWith(safetensors({ x: floats(0, pieces * pieceLength) }));
  const piece = new Float32Array(pieceLength).fill(1, 0, 1);
  for (let count = 0; count < pieces; count++) appendFileSync(path, piece);

  const script = join(import.meta.dirname, 'fixtures/sum-borrowed.mjs');
  const children = [0, 1, 2, 3].map(() => spawn(process.execPath, [script, path]));
  onTestFinished(() => {
    for (const child of children) child.kill();
  });
  const sums = await Promise.all(children.map(({ stdout }) => once(stdout, 'data')));
  expect(sums.map(Number)).toEqual([pieces, pieces, pieces, pieces]);

  const megabytes = (pattern) =>
    children
      .map(({ pid }) => readFileSync(`/proc/${pid}/smaps`, 'utf8'))
      .flatMap((text) => [...text.matchAll(pattern)])
      .reduce((total, [, kibibytes]) => total + (kibibytes * 1024) / 1e6, 0);
  expect(megabytes(new RegExp(`${path}\n[^]*?^Pss: +(\\d+)`, 'gm'))).toBeCloseTo(500, -1);
  expect(megabytes(/^Anonymous: +(\d+)/gm)).toBeLessThan(500);
});
