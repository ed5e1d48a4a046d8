import { hostTensor } from '@tensorport/core';
import { expect, test } from 'vitest';
import { connect, floats, identity, stablehlo } from './programs.js';

test('a signature lists every parameter and result, used or not', async () => {
  const executable = await (await connect()).compile(
    stablehlo(`func.func @main(%a: tensor<i1>, %b: tensor<300x0x2xi64>, %c: tensor<3xbf16>)
      -> (tensor<3xbf16>, tensor<i1>) { return %c, %a : tensor<3xbf16>, tensor<i1> }`),
  );
  expect(executable.inputs).toEqual([
    { name: 'arg0', dtype: 'bool', shape: [] },
    { name: 'arg1', dtype: 'int64', shape: [300, 0, 2] },
    { name: 'arg2', dtype: 'bfloat16', shape: [3] },
  ]);
  expect(executable.outputs).toEqual([
    { name: 'result0', dtype: 'bfloat16', shape: [3] },
    { name: 'result1', dtype: 'bool', shape: [] },
  ]);
});

test('a program may take and give nothing', async () => {
  const executable = await (await connect()).compile(stablehlo('func.func @main() { return }'));
  expect(await executable.run([])).toHaveLength(0);
});

// Converting in the program shows that XLA takes each for the same type, not only the same size.
test.for([
  ['int2', 'i2', [1, -2, -1]],
  ['uint2', 'ui2', [1, 2, 3]],
  ['int4', 'i4', [7, -8, -1]],
  ['uint4', 'ui4', [1, 8, 15]],
  ['int8', 'i8', [1, -128, 127]],
  ['uint8', 'ui8', [1, 128, 255]],
  ['int16', 'i16', [1, -300, 300]],
  ['uint16', 'ui16', [1, 300, 65535]],
  ['int32', 'i32', [1, -70000, 70000]],
  ['uint32', 'ui32', [1, 70000, 2 ** 31]],
  ['int64', 'i64', [1, -(2 ** 40), 2 ** 40]],
  ['uint64', 'ui64', [1, 2 ** 40, 2 ** 41]],
  ['float4e2m1', 'f4E2M1FN', [0.5, -1.5, 6]],
  ['float8e8m0', 'f8E8M0FNU', [0.25, 1, 64]],
  ['float8e4m3fn', 'f8E4M3FN', [0.25, -1.5, 448]],
  ['float8e4m3fnuz', 'f8E4M3FNUZ', [0.25, -1.5, 240]],
  ['float8e5m2', 'f8E5M2', [0.25, -1.5, 1024]],
  ['float8e5m2fnuz', 'f8E5M2FNUZ', [0.25, -1.5, 1024]],
  ['float16', 'f16', [0.25, -1.5, 1025]],
  ['bfloat16', 'bf16', [0.25, -1.5, 2 ** 40]],
  ['float64', 'f64', [0.25, -1.5, 2 ** 40]],
] as const)("%s is StableHLO's %s", async ([dtype, element, values]) => {
  const type = `tensor<3x${element}>`;
  const executable = await (await connect()).compile(
    stablehlo(`func.func @main(%x: ${type}, %y: tensor<3xf32>) -> (tensor<3xf32>, ${type}) {
      %wide = stablehlo.convert %x : (${type}) -> tensor<3xf32>
      %back = stablehlo.convert %y : (tensor<3xf32>) -> ${type}
      return %wide, %back : tensor<3xf32>, ${type}
    }`),
  );
  const host = hostTensor(dtype, [3], values);
  const [wide, back] = await executable.run([host, floats([3], values)]);
  expect(await wide.read()).toEqual(Float32Array.from(values));
  expect(await back.as(dtype).read()).toEqual(host.data);
});

test('the result of a bare transpose is row-major', async () => {
  const executable = await (await connect()).compile(
    stablehlo(`func.func @main(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
      %y = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
      return %y : tensor<3x2xf32>
    }`),
  );
  const [result] = await executable.run([floats([2, 3], [1, 2, 3, 4, 5, 6])]);
  expect(await result.read()).toEqual(Float32Array.of(1, 4, 2, 5, 3, 6));
});

const COLUMN_MAJOR = '{mhlo.layout_mode = "{0,1}"}';

test.for([
  ['a token', identity('!stablehlo.token'), /arg0 .* is a token/],
  ['a tuple', identity('tuple<tensor<f32>, tensor<f32>>'), /arg0 .* is a tuple/],
  ['a dtype that core lacks', identity('tensor<2xf8E3M4>'), /arg0 .* f8E3M4/],
  ['a bounded size', identity('tensor<?xf32, #stablehlo.bounds<4>>'), /axis 0 is dynamic/],
  ['a column-major parameter', identity('tensor<2x3xf32>', COLUMN_MAJOR), /arg0 .* row-major/],
  ['a column-major result', identity('tensor<2x3xf32>', '', COLUMN_MAJOR), /result0 .* row-major/],
] as const)('%s is UNSUPPORTED', async ([, program, message]) => {
  await expect((await connect()).compile(program)).rejects.toMatchObject({
    code: 'UNSUPPORTED',
    message: expect.stringMatching(message),
  });
});
