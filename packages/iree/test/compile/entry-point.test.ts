import { hostTensor } from '@tensorport/core';
import { expect, test } from 'vitest';
import { client, stablehlo, valuesOf } from './programs.js';

const program = stablehlo(`
  func.func @main(%x: tensor<?xui8>, %on: tensor<2xi1>, %k: tensor<2xui32>) -> tensor<?xui8> {
    %0:3 = func.call @other(%x, %on, %k) : (tensor<?xui8>, tensor<2xi1>, tensor<2xui32>) -> (tensor<?xui8>, tensor<2xi1>, tensor<2xui32>)
    return %0#0 : tensor<?xui8>
  }
  func.func private @other(%x: tensor<?xui8> {jax.note = "a, b)"}, %on: tensor<2xi1>, %k: tensor<2xui32>)
      -> (tensor<?xui8>, tensor<2xi1>, tensor<2xui32>) {
    %0 = stablehlo.add %x, %x : tensor<?xui8>
    %1 = stablehlo.not %on : tensor<2xi1>
    %two = stablehlo.constant dense<2> : tensor<2xui32>
    %2 = stablehlo.divide %k, %two : tensor<2xui32>
    return %0, %1, %2 : tensor<?xui8>, tensor<2xi1>, tensor<2xui32>
  }`);

test('any function can be the entry point, with unsigned, bool and dynamic types', async () => {
  using on = await client.tensor(hostTensor('bool', [2], [1, 0]));
  using k = await client.tensor(hostTensor('uint32', [2], [2 ** 32 - 2, 6]));
  using executable = await client.compile(program, { entryPoint: 'other', constants: [on, k] });
  expect(executable.inputs.map(({ dtype }) => dtype)).toEqual(['uint8']);
  expect(executable.outputs.map(({ dtype }) => dtype)).toEqual(['uint8', 'bool', 'uint32']);
  using outputs = await executable.run([hostTensor('uint8', [3], [1, 2, 100])]);
  expect(await valuesOf(outputs)).toEqual([
    [2, 4, 200],
    [0, 1],
    [2 ** 31 - 1, 3],
  ]);
});

test('an unknown entry point lists the functions', () =>
  expect(client.compile(program, { entryPoint: 'absent' })).rejects.toThrow(
    /"absent".*"main", "other"/,
  ));

test('a constant of the wrong type gives both types', async () => {
  using k = await client.tensor(hostTensor('int32', [2], [1, 2]));
  await expect(client.compile(program, { constants: [k] })).rejects.toThrow(
    /INVALID_ARGUMENT: constant 0 must be tensor<2xui32>, but is tensor<2xi32>/,
  );
});
