// What graph's builders never write, but a program may hold.

import { createClient, type HostTensor, hostTensor } from '@tensorport/core';
import { afterAll, expect, test } from 'vitest';
import cpu from '../src/index.js';
import { Writer } from './writer.js';

const client = await createClient(cpu);
afterAll(() => client.dispose());

async function runStep(attributes: object, inputs: HostTensor[], type = {}) {
  const writer = new Writer();
  const operands = inputs.map(({ dtype, shape }) => writer.parameter(dtype, shape));
  using executable = await client.compile(writer.program(writer.step(attributes, operands, type)));
  using outputs = await executable.run(inputs);
  return [...(await outputs[0].read())];
}

const list = (dtype, ...values) => hostTensor(dtype, [values.length], values);

test.each([
  ['int8', 8n],
  ['int32', 32n],
  ['int64', 64n],
])('%s never traps, and gives what XLA does', async (dtype, bits) => {
  const least = -(1n << (bits - 1n));
  const apply = async (name, a, b) =>
    (await runStep({ kind: 'elementwise', name }, [list(dtype, ...a), list(dtype, ...b)])).map(
      BigInt,
    );
  expect(await apply('divide', [7, least, -7], [0, -1, 2])).toEqual([-1n, least, -3n]);
  expect(await apply('remainder', [7, least, -7], [0, -1, 2])).toEqual([7n, 0n, -1n]);
  expect(await apply('power', [2, -1, 0, 3, 2], [-1, -3, 0, 4, 64])).toEqual([
    0n,
    -1n,
    1n,
    81n,
    0n,
  ]);
});

test('complex numbers multiply and divide', async () => {
  const [a, b] = [hostTensor('complex64', [1], [1, 2]), hostTensor('complex64', [1], [3, -4])];
  expect(await runStep({ kind: 'elementwise', name: 'multiply' }, [a, b])).toEqual([11, 2]);
  expect(await runStep({ kind: 'elementwise', name: 'divide' }, [b, a])).toEqual([-1, -2]);
});

test('a bool is true unless it is 0', async () => {
  const marks = (...bytes) => ({ dtype: 'bool', shape: [4], data: Uint8Array.from(bytes) });
  const [a, b] = [marks(0, 2, 255, 4), marks(8, 1, 0, 4)];
  const apply = (name) => runStep({ kind: 'elementwise', name }, [a, b]);
  expect(await apply('and')).toEqual([0, 1, 0, 1]);
  expect(await apply('xor')).toEqual([1, 0, 1, 0]);
  expect(await apply('equal')).toEqual([0, 1, 0, 1]);
  expect(await runStep({ kind: 'convert' }, [a], { dtype: 'float32' })).toEqual([0, 1, 1, 1]);
});

test('a literal holds integers that no double does', async () => {
  const elements = ['18446744073709551615', 2 ** 63, '9007199254740993'];
  const held = await runStep({ kind: 'literal', elements }, [], { dtype: 'uint64', shape: [3] });
  expect(held).toEqual(elements.map(BigInt));
});

const x = hostTensor('float32', [2, 3], [1, 2, 3, 4, 5, 6]);
const fill = hostTensor('float32', [], [0]);

test.each([
  ['gather', { axis: 0 }, [x, list('int64', 0, 2)], {}, 'from 0 to 1, but is 2'],
  ['gather', { axis: 0 }, [x, list('int32', -1, 0)], {}, 'from 0 to 1, but is -1'],
  ['gather', { axis: 2 }, [x, list('int32', 0)], {}, 'axis is out of range'],
  ['gather', { axis: 0 }, [x, list('float32', 0, 1)], {}, 'needs integers'],
  ['scatter', { reducer: 'add' }, [x, list('int64', 0, 2n ** 62n), x], {}, 'from 0 to 1'],
  ['scatter', { reducer: 'replace' }, [x, list('int64', 0), x], {}, 'updates must be [1, 3]'],
  ['scatter', { reducer: 'power' }, [x, list('int64', 0, 1), x], {}, 'add, multiply'],
  ['slice', { starts: [0, 1], steps: [1, 1] }, [x], {}, 'from 1 to 3'],
  ['slice', { starts: [1, 1], steps: [-1, -1] }, [x], {}, 'from 1 to -1'],
  ['slice', { starts: [0], steps: [1] }, [x], {}, 'cannot make'],
  ['pad', { before: [0, 1] }, [x, fill], {}, 'does not fit'],
  ['pad', { before: [0, -1] }, [x, fill], {}, 'does not fit'],
  ['pad', { before: [0, 0] }, [x, list('float32')], {}, 'one element'],
  ['concat', { axis: 0 }, [x, x], {}, 'must be float32 [4, 3]'],
  ['concat', { axis: 0 }, [x, fill], {}, 'must agree'],
  ['broadcast', { axes: [0, 0] }, [x], {}, 'named twice'],
  ['broadcast', { axes: [0, 1] }, [x], { shape: [2, 4] }, 'cannot make'],
  ['transpose', { permutation: [1, 0] }, [x], {}, 'must be float32 [3, 2]'],
  ['reshape', {}, [x], { shape: [7] }, 'cannot make'],
  ['reshape', {}, [x], { dtype: 'float64' }, 'cannot change the dtype'],
  ['bitcast', {}, [x], { dtype: 'float64' }, 'cannot change the width'],
  ['literal', { elements: [1] }, [], { dtype: 'int8', shape: [2] }, 'do not fill'],
  ['iota', { axis: 0 }, [], { dtype: 'int8', shape: [] }, 'axis is out of range'],
  ['elementwise', { name: 'add' }, [x, fill], {}, 'must be float32 []'],
  ['elementwise', { name: 'add' }, [x], {}, 'cannot take 1 operands'],
  ['elementwise', { name: 'xor' }, [x, x], {}, 'cannot take float32'],
  ['elementwise', { name: 'less' }, [x, x], {}, 'must be bool [2, 3]'],
  [
    'chain',
    { links: [{ kind: 'convert', dtype: 'int8', operands: [1] }] },
    [x],
    {},
    'out of range',
  ],
  ['reduce', { reducer: 'add', axes: [1] }, [x], { shape: [1] }, 'must be float32 [2]'],
  ['cumulative', { reducer: 'add', axis: -1 }, [x], {}, 'axis is out of range'],
  ['argsort', {}, [x], { dtype: 'int64' }, 'int32 or int64'],
  ['check', { low: 0, high: 1, problem: '{found} > {high}' }, [x, list('int8', 3)], {}, '3 > 1'],
])('a bad %s is refused (%#)', (kind, attributes, inputs, type, problem) =>
  expect(runStep({ kind, ...attributes }, inputs, type)).rejects.toMatchObject({
    code: expect.stringMatching(/INVALID_ARGUMENT|COMPILE_FAILED/),
    message: expect.stringContaining(problem),
  }),
);
