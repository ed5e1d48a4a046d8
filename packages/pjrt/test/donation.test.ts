import { hostTensor } from '@tensorport/core';
import { expect, test, vi } from 'vitest';
import { openAddon } from '../src/addon.js';
import { connect, floats, floatType, stablehlo } from './programs.js';

const T = 'tensor<2xf32>';

test.for([
  `%a: ${T}, %b: ${T}`,
  `%a: ${T} {}, %b: ${T} {}`,
  `\n%a: ${T} {my.note = "a, b) {"} loc("x"), // c, d\n%b: ${T} loc(fused["y", "z"])\n`,
  `%a: ${T} {my.map = affine_map<(i, j) -> (j, i)>}, %b: ${T} {my.list = [1, 2]}`,
])('donatable marks the right parameter of @main(%s)', async (parameters) => {
  const client = await connect();
  const program = stablehlo(`func.func public @main(${parameters}) -> ${T} {
    %c = stablehlo.subtract %a, %b : ${T}
    return %c : ${T}
  }`);
  for (const donatable of [[], [0], [1], [0, 1, 9]]) {
    const executable = await client.compile(program, { donatable });
    expect((await executable.memoryStats()).aliasedBytes).toBe(donatable.length > 0 ? 8 : 0);
    const [a, b] = await Promise.all([5, 3].map((x) => client.tensor(floats([2], [x, x]))));
    await executable.run([a, b]);
    const [c] = await executable.run([a, b], { donate: [b] });
    expect([...(await a.read()), ...(await c.read())]).toEqual([5, 5, 2, 2]);
  }
});

test('a loop on a donated 64 MB state stays in place, and copies nothing to the host', async () => {
  const client = await connect();
  const count = 16 * 2 ** 20;
  const type = floatType([count]);
  const program = stablehlo(`func.func @main(%state: ${type}, %at: tensor<i32>) -> ${type} {
    %one = stablehlo.constant dense<1.0> : tensor<1xf32>
    %next = stablehlo.dynamic_update_slice %state, %one, %at
      : (${type}, tensor<1xf32>, tensor<i32>) -> ${type}
    return %next : ${type}
  }`);
  const step = await client.compile(program, { donatable: [0] });
  let state = await client.tensor(floats([count], new Float32Array(count).fill(2)));
  const downloads = ['download', 'downloadSync'].map((name) => vi.spyOn(openAddon(), name));

  const before = process.resourceUsage();
  for (let at = 0; at < 1000; at++) {
    [state] = await step.run([state, hostTensor('int32', [], [at])], { donate: [state] });
  }
  const after = process.resourceUsage();
  expect(after.maxRSS - before.maxRSS, 'KiB').toBeLessThan(16 * 1024);
  expect(after.minorPageFault - before.minorPageFault).toBeLessThan(count / 1024);
  for (const download of downloads) expect(download).not.toHaveBeenCalled();
  expect([...(await state.read({ length: 1001 }))]).toEqual([...Array(1000).fill(1), 2]);
});
