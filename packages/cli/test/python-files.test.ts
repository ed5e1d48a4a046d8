import { readFileSync } from 'node:fs';
import type { HostTensor } from '@tensorport/core';
import { runPython, whyPythonCannotRun } from '@tensorport/tooling';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { readInputs } from '../src/arguments/inputs.js';
import { encodeJson } from '../src/formats/json-output.js';
import { encodeNpy } from '../src/formats/npy.js';
import { encodeSafetensors } from '../src/formats/safetensors.js';
import { reportOf, scratch } from './command-line.js';

const file = scratch();
const obstacle = await whyPythonCannotRun();
/** As read from NumPy's plainest files. The first test holds them to NumPy's own arrays. */
const tensors = new Map<string, HostTensor>();

async function python(action: 'write' | 'check'): Promise<string[]> {
  const script = new URL('python/arrays.py', import.meta.url);
  return JSON.parse(await runPython('formats', script, [action, file('.')]));
}

async function read(path: string): Promise<HostTensor> {
  return (await readInputs([`x=${path}`], [])).x as HostTensor;
}

function without(...names: string[]): Map<string, HostTensor> {
  return new Map([...tensors].filter(([name]) => !names.includes(name)));
}

beforeEach(({ skip }) => skip(obstacle !== undefined, obstacle));
beforeAll(async () => {
  if (obstacle !== undefined) return;
  for (const name of await python('write'))
    tensors.set(name, await read(file(`${name}.plain.npy`)));
});

test('NumPy, safetensors and json read back every bit of every dtype', async () => {
  for (const [name, tensor] of tensors)
    file(`${name}.copy.npy`, Buffer.concat(encodeNpy(name, tensor)));
  file('copy.safetensors', Buffer.concat(encodeSafetensors(without('c16'))));
  file('copy.json', encodeJson(tensors));
  expect(await python('check')).toEqual([]);
});

test.each(['fortran', 'big', 'big-fortran'])(
  'a .npy file in %s order holds the same tensor',
  async (spelling) => {
    for (const [name, tensor] of tensors)
      expect(await read(file(`${name}.${spelling}.npy`)), name).toEqual(tensor);
  },
);

test("reads safetensors' own file, and inspects it", async () => {
  const path = file('all.safetensors');
  expect(await readInputs([path], [])).toEqual(Object.fromEntries(without('c16')));
  expect((await readInputs([`u2=${path}`], [])).u2).toEqual(tensors.get('u2'));
  const { lines } = await reportOf('inspect', path);
  expect(lines).toContainEqual(expect.stringMatching(/f2 +float16 +\[2, 3, 4\] +48 bytes/));
});

test("reads Python's JSON, with its bare NaN and its 64-bit integers", async () => {
  const expected = without('c8', 'c16', 'empty');
  const specs = [...expected].map(([name, tensor]) => ({ name, ...tensor }));
  expect(await readInputs([file('all.json')], specs)).toEqual(Object.fromEntries(expected));
});

test('reads the JSON that it writes', async () => {
  const path = file('own.json', encodeJson(tensors));
  expect(await readInputs([path], [])).toEqual(Object.fromEntries(tensors));
});

test.each([
  ['objects.npy', /UNSUPPORTED: .*objects\.npy holds elements of the type "O"/],
  ['text.npy', /UNSUPPORTED: .*"U1"/],
  ['records.npy', /UNSUPPORTED: .*holds records/],
  ['archive.npz', /BAD_FILE: .*ZIP archive.*Unpack it/],
])('refuses %s', async (name, message) => {
  await expect(read(file(name))).rejects.toThrow(message);
});

test('refuses a .npy file that is cut short anywhere, or goes on', async () => {
  const whole = readFileSync(file('vector.big.npy'));
  for (let length = 0; length < whole.length; length++) {
    const cut = file('cut.npy', whole.subarray(0, length));
    await expect(read(cut), `${length} bytes`).rejects.toMatchObject({ code: 'BAD_FILE' });
  }
  await expect(read(file('two.npy', Buffer.concat([whole, whole])))).rejects.toThrow(
    /more than one array/,
  );
});

test('trusts no shape in a .npy header', async () => {
  const whole = readFileSync(file('vector.plain.npy'), 'latin1');
  const withShape = (shape: string): Promise<HostTensor> =>
    read(
      file(
        'shape.npy',
        Buffer.from(whole.replace('(3,), }'.padEnd(40), `${shape}}`.padEnd(40)), 'latin1'),
      ),
    );
  expect(await withShape('(3L,)')).toEqual(tensors.get('vector'));
  await expect(withShape('(-3,)')).rejects.toThrow(/no valid shape/);
  await expect(withShape('(99999999999,)')).rejects.toThrow(/cut short/);
  await expect(withShape('(99999999999, 99999999999)')).rejects.toThrow(/LIMIT_EXCEEDED/);
});
