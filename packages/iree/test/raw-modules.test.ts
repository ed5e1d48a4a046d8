import { hostTensor } from '@tensorport/core';
import { cpuFeatures, paced } from '@tensorport/core/backend';
import { describe, expect, test } from 'vitest';
import { checkVmfb } from '../src/vmfb.js';
import { compileRaw, connect, failure, floats, valuesOf } from './programs.js';

const SOURCE = `func.func @main(%x: tensor<512xi32>) -> tensor<512xi32> {
  %table = stablehlo.constant dense<[${[...Array(512).keys()]}]> : tensor<512xi32>
  %y = stablehlo.add %x, %table : tensor<512xi32>
  return %y : tensor<512xi32>
}`;
const compile = (...flags: string[]) => compileRaw(SOURCE, ...flags);

const vmfb = compile();
const check = (bytes) => paced(checkVmfb(bytes));
const refusal = (text) => ({ code: 'INCOMPATIBLE_ARTIFACT', message: expect.stringMatching(text) });

test('a module names the architecture that it is for', async () => {
  expect((await check(vmfb)).features).toEqual([`linux-${process.arch}`]);
  const arm = compile('--iree-llvmcpu-target-triple=aarch64-linux-gnu');
  expect((await check(arm)).features).toEqual(['linux-arm64']);
});

test('a module for features that this CPU lacks is refused', async () => {
  // No CPU has both Intel's AMX and AMD's FMA4.
  const foreign = compile(
    '--iree-llvmcpu-target-triple=x86_64-linux-gnu',
    '--iree-llvmcpu-target-cpu-features=+fma4,+amx-tile',
  );
  expect((await check(foreign)).features).toEqual(['linux-x64', 'amx_tile', 'fma4']);
  const client = await connect();
  const expected = refusal(/needs .*(amx_tile|fma4).*which this device lacks/);
  await expect(client.loadModule(foreign)).rejects.toMatchObject(expected);
  await expect(client.compile({ format: 'vmfb', source: foreign })).rejects.toMatchObject(expected);
});

test('a module that is cut short anywhere is refused', async () => {
  for (let length = 0; length < vmfb.length; length += 7) {
    await expect(check(vmfb.subarray(0, length))).rejects.toMatchObject(
      refusal(/cut short|not an/),
    );
  }
});

test('a flipped bit in the bytecode or in the machine code is refused', async () => {
  for (const at of [vmfb.indexOf('IREE') + 200, vmfb.indexOf('\x7fELF') + 200]) {
    await expect(check(vmfb.with(at, vmfb[at] ^ 1))).rejects.toMatchObject(refusal(/checksum/));
  }
});

test('a bare flatbuffer is a module too', async () => {
  const bare = compile('--iree-vm-emit-polyglot-zip=false');
  expect((await check(bare)).features).toEqual([`linux-${process.arch}`]);
  await expect(check(bare.subarray(0, 100))).rejects.toMatchObject(refusal(/cut short/));
  await expect(check(Buffer.from('<html>Not found</html>'))).rejects.toMatchObject(
    refusal(/not an/),
  );
});

describe.for(['local-task', 'local-sync'] as const)('a kernel that traps on %s', (driver) => {
  test('for an instruction that the module does not name is refused', async ({ skip }) => {
    skip(
      process.arch !== 'x64' || (await cpuFeatures()).includes('fma4'),
      'it needs x64 with no FMA4',
    );
    const silent = compileRaw(
      `func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
        %y = math.fma %x, %x, %x : tensor<4xf32>
        return %y : tensor<4xf32>
      }`,
      '--iree-llvmcpu-target-cpu-features=+fma4',
      '--iree-vm-emit-polyglot-zip=false',
    );
    silent.write('?', silent.indexOf('#hal.executable.target'));
    const client = await connect({ driver });
    const main = (await client.loadModule(silent)).executable('main');
    const expected = failure('INCOMPATIBLE_ARTIFACT', /instruction which this device lacks/);
    await expect(main.run([floats(1, 2, 3, 4)])).rejects.toEqual(expected);
    expect(() => main.runSync([floats(1, 2, 3, 4)])).toThrow(expected);
    const sound = await client.compile({ format: 'vmfb', source: vmfb });
    const [sum] = await sound.run([hostTensor('int32', [512], new Int32Array(512))]);
    expect(sum.readSync().at(-1)).toBe(511);
  });

  test('for a division by zero fails only that run', async ({ skip }) => {
    skip(process.arch !== 'x64', 'only x64 traps on it');
    const module = await (await connect({ driver })).loadModule(
      compileRaw(`func.func @main(%a: tensor<1xi32>, %b: tensor<1xi32>) -> tensor<1xi32> {
        %c = arith.divsi %a, %b : tensor<1xi32>
        return %c : tensor<1xi32>
      }`),
    );
    const divide = (...pair: number[]) =>
      module.executable('main').run(pair.map((value) => hostTensor('int32', [1], [value])));
    await expect(divide(6, 0)).rejects.toEqual(failure('DEVICE_ERROR', /divides by zero/));
    expect(valuesOf(await divide(6, 2))).toEqual([[3]]);
  });
});
