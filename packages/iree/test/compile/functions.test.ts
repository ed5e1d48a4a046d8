// Functions that IREE by itself approximates badly, in the places where StableHLO can hold them.
// @tensorport/onnx's tests take them over the whole range of each float.

import { hostTensor } from '@tensorport/core';
import { expect, test } from 'vitest';
import { connect, whyNoDevice } from '../programs.js';
import { evaluate } from './programs.js';

/** Each of the operations on the same operands, whose size only the run knows. */
function applied(names: readonly string[], element: string, arity: number): string {
  const type = `tensor<?x${element}>`;
  const operands = ['%a', '%b'].slice(0, arity);
  const types = names.map(() => type);
  return `func.func @main(${operands.map((name) => `${name}: ${type}`)}) -> (${types}) {
    ${names.map((name) => `%${name} = stablehlo.${name} ${operands} : ${type}`).join('\n')}
    return ${names.map((name) => `%${name}`)} : ${types}
  }`;
}

const list = (dtype, values) => hostTensor(dtype, [values.length], values);

/** `actual`, but as `expected` has them where they are within `relative` of that. */
const snapped = (actual: number[], expected: number[], relative: number) =>
  actual.map((x, at) => (Math.abs(x / expected[at] - 1) <= relative ? expected[at] : x));

const ANGLES = [-0, 1e-30, -7e-7, 1, Math.PI, 100, -1e6, 2 ** 24, 1e20, 3.4e38, Infinity, NaN].map(
  Math.fround,
);

test.for(['local-sync', 'vulkan'] as const)(
  '%s keeps the digits of any angle',
  async (driver, { skip }) => {
    const obstacle = await whyNoDevice(driver);
    skip(obstacle !== undefined, obstacle);
    const functions = { sine: Math.sin, cosine: Math.cos, tan: Math.tan, cbrt: Math.cbrt };
    const source = applied(Object.keys(functions), 'f32', 1);
    const results = await evaluate(source, [list('float32', ANGLES)], {
      on: await connect({ driver }),
    });
    for (const [at, exact] of Object.values(functions).entries()) {
      const expected = ANGLES.map((x) => exact(x));
      expect(snapped(results[at], expected, 4e-7)).toEqual(expected);
    }
  },
);

test('atan2 has the sign and the quadrant of zeros and infinities', async () => {
  const numbers = [0, 1e-30, 0.6, 1, 1e30, Infinity, NaN].flatMap((x) => [x, -x]).map(Math.fround);
  const ys = numbers.flatMap((y) => numbers.map(() => y));
  const xs = numbers.flatMap(() => numbers);
  const [angles] = await evaluate(
    applied(['atan2'], 'f32', 2),
    [ys, xs].map((side) => list('float32', side)),
  );
  const expected = ys.map((y, at) => Math.fround(Math.atan2(y, xs[at])));
  expect(snapped(angles, expected, 4e-7)).toEqual(expected);
});

test.for([
  ['float32', 'f32', 24n],
  ['float64', 'f64', 53n],
] as const)('a power that a %s can hold is exact', async ([dtype, element, digits]) => {
  const cases: number[][] = [];
  for (let base = 2n; base < 200n; base++) {
    for (let times = 1n; base ** times < 2n ** digits; times++) {
      cases.push([-base, times, (-base) ** times].map(Number), [
        Number(base * base),
        Number(times) / 2,
        Number(base ** times),
      ]);
    }
  }
  const [bases, exponents, powers] = [0, 1, 2].map((part) => cases.map((parts) => parts[part]));
  const inputs = [list(dtype, bases), list(dtype, exponents)];
  expect(await evaluate(applied(['power'], element, 2), inputs)).toEqual([powers]);
});

test.for([
  [
    'int32',
    'i32',
    [0, 2, 3, -1, -1, 5, 0],
    [64, 64, 65, 65, -3, -1, 0],
    [0, 0, Number(BigInt.asIntN(32, 3n ** 65n)), -1, -1, 0, 1],
  ],
  ['uint8', 'ui8', [0, 2, 3, 255], [64, 128, 255, 201], [0, 0, Number(3n ** 255n % 256n), 255]],
] as const)(
  'a power of %s reads all of its exponent',
  async ([dtype, element, bases, exponents, powers]) => {
    const inputs = [list(dtype, bases), list(dtype, exponents)];
    expect(await evaluate(applied(['power'], element, 2), inputs)).toEqual([powers]);
  },
);

test('unsigned operands whose sizes disagree are refused', async () => {
  const inputs = [list('uint8', [1, 2]), list('uint8', [1, 2, 3])];
  await expect(evaluate(applied(['power'], 'ui8', 2), inputs)).rejects.toMatchObject({
    code: 'INVALID_ARGUMENT',
  });
});

test("a sine is right in a reduction's body, of a scalar and of a constant", async () => {
  const source = `func.func @main(%x: tensor<1xf32>, %s: tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<2xf32>) {
    %zero = stablehlo.constant dense<0.0> : tensor<f32>
    %0 = stablehlo.reduce(%x init: %zero) across dimensions = [0] : (tensor<1xf32>, tensor<f32>) -> tensor<f32>
      reducer(%a: tensor<f32>, %b: tensor<f32>) {
        %sum = stablehlo.add %a, %b : tensor<f32>
        %sine = stablehlo.sine %sum : tensor<f32>
        stablehlo.return %sine : tensor<f32>
      }
    %1 = stablehlo.sine %s : tensor<f32>
    %angles = stablehlo.constant dense<[1.0e6, -1.0e6]> : tensor<2xf32>
    %2 = stablehlo.sine %angles : tensor<2xf32>
    return %0, %1, %2 : tensor<f32>, tensor<f32>, tensor<2xf32>
  }`;
  const results = await evaluate(source, [
    list('float32', [1e6]),
    hostTensor('float32', [], [1e6]),
  ]);
  expect(results.flat()).toEqual([1e6, 1e6, 1e6, -1e6].map((x) => expect.closeTo(Math.sin(x), 6)));
});
