import { f16round, getFloat16 } from '@petamoriken/float16';
import { hostTensor, toFloat32 } from '@tensorport/core';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

const range = (length) => Array.from({ length }, (_, index) => index);
const encode = (dtype, values) => [...hostTensor(dtype, [values.length], values).data];
const decode = (dtype, data, count = data.length) => [
  ...toFloat32({ dtype, shape: [count], data }),
];
const round = (dtype, values) => [...toFloat32(hostTensor(dtype, [values.length], values))];

describe('integers', () => {
  const widths = [2, 4, 8, 16, 32, 64];
  test.each([
    ...widths.map((bits) => [`int${bits}`, -(2n ** BigInt(bits - 1)), 2n ** BigInt(bits - 1) - 1n]),
    ...widths.map((bits) => [`uint${bits}`, 0n, 2n ** BigInt(bits) - 1n]),
  ])('%s holds %s to %s and nothing else', (dtype, least, most) => {
    const values = [least, most, 1, 0, true];
    expect(round(dtype, values)).toEqual(values.map((value) => Math.fround(Number(value))));
    for (const value of [least - 1n, most + 1n, 0.5, Number.NaN, '1', null]) {
      expect(() => encode(dtype, [0, value])).toThrow(`values[1] must be an integer from ${least}`);
    }
  });

  test('64 bits stay exact', () => {
    expect(encode('int64', [2n ** 63n - 1n, -5])).toEqual([2n ** 63n - 1n, -5n]);
  });

  test('narrow ones are packed lowest bits first', () => {
    expect(encode('int4', [1, -2, 7])).toEqual([0xe1, 0x07]);
    expect(encode('uint2', [1, 2, 3, 0, 3])).toEqual([0b00_11_10_01, 0b11]);
  });

  test('a bool is 0 or 1', () => {
    expect(encode('bool', Uint8Array.of(0, 1, 9))).toEqual([0, 1, 1]);
    expect(decode('bool', Uint8Array.of(0, 1, 9))).toEqual([0, 1, 1]);
  });
});

describe('floats', () => {
  const patterns = Uint16Array.from(range(2 ** 16));

  test('every float16 decodes as the reference library has it', () => {
    const view = new DataView(patterns.buffer);
    const expected = range(2 ** 16).map((bits) => getFloat16(view, 2 * bits, true));
    expect(decode('float16', patterns)).toEqual(expected);
  });

  test('float16 rounds as the reference library does', () => {
    const doubles = fc.oneof(fc.double(), fc.double({ min: 1e-8, max: 7e4 }), fc.integer());
    fc.assert(
      fc.property(fc.array(doubles), (values) => {
        expect(round('float16', values)).toEqual(values.map(f16round));
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  test('every bfloat16 is the top half of a float32', () => {
    const widened = new Float32Array(Uint32Array.from(patterns, (bits) => bits << 16).buffer);
    expect(decode('bfloat16', patterns)).toEqual([...widened]);
  });

  // The figures are those of the OCP and ONNX specifications.
  const { NaN: nan, POSITIVE_INFINITY: infinity } = Number;
  test.each([
    ['float16', 0x7c00, 2 ** -24, 65504, infinity],
    ['bfloat16', 0x7f80, 2 ** -133, 255 * 2 ** 120, infinity],
    ['float8e5m2', 0x7c, 2 ** -16, 57344, infinity],
    ['float8e5m2fnuz', 0x80, 2 ** -17, 57344, nan],
    ['float8e4m3fn', 0x7f, 2 ** -9, 448, nan],
    ['float8e4m3fnuz', 0x80, 2 ** -10, 240, nan],
  ])('%s has its range, and rounds to the nearest even', (dtype, count, least, most, beyond) => {
    const codes = range(count);
    const values = decode(dtype, (count > 256 ? Uint16Array : Uint8Array).from(codes));
    expect([values[0], values[1], values.at(-1)]).toEqual([0, least, most]);
    expect(encode(dtype, values)).toEqual(codes);
    const ties = values.slice(1).map((value, code) => (values[code] + value) / 2);
    const nudged = (factor) => ties.map((tie) => tie * factor);
    expect(encode(dtype, ties)).toEqual(ties.map((_, code) => code + (code % 2)));
    expect(encode(dtype, nudged(1 - 1e-12))).toEqual(codes.slice(0, -1));
    expect(encode(dtype, nudged(1 + 1e-12))).toEqual(codes.slice(1));
    const zero = dtype.endsWith('uz') ? 0 : -0;
    const edges = [-most, -least / 4, 2 * most, -infinity, nan];
    expect(round(dtype, edges)).toEqual([-most, zero, beyond, -beyond, nan]);
  });

  test('float4e2m1 saturates, and has no NaN', () => {
    const values = [0, 0.5, 1, 1.5, 2, 3, 4, 6];
    expect(encode('float4e2m1', values)).toEqual([0x10, 0x32, 0x54, 0x76]);
    expect(round('float4e2m1', [2.5, 5, 100, -infinity])).toEqual([2, 4, 6, -6]);
    expect(() => encode('float4e2m1', [nan])).toThrow('a number that float4e2m1 can hold');
  });

  test('float8e8m0 holds powers of two', () => {
    const powers = range(255).map((code) => 2 ** (code - 127));
    expect(decode('float8e8m0', Uint8Array.from(range(256)))).toEqual([...powers, nan]);
    expect(encode('float8e8m0', powers)).toEqual(range(255));
    expect(round('float8e8m0', [1.4, 1.5, 0, -1])).toEqual([1, 2, nan, nan]);
  });

  test('a complex element is two values', () => {
    expect([...toFloat32(hostTensor('complex128', [2], [1, 2, 3, 4]))]).toEqual([1, 2, 3, 4]);
    expect(() => hostTensor('complex64', [2], [1, 2])).toThrow('takes 4 values, but got 2');
  });
});

test('the result shares nothing with its arguments', () => {
  const [shape, values] = [[2], Float32Array.of(0, 1, 2).subarray(1)];
  const host = hostTensor('float32', shape, values);
  shape[0] = 9;
  values.fill(9);
  toFloat32(host).fill(9);
  expect(host).toEqual({ dtype: 'float32', shape: [2], data: Float32Array.of(1, 2) });
});

test.each([
  [() => hostTensor('float', [1], [1]), /^INVALID_ARGUMENT: the dtype .* but is 'float'/],
  [() => hostTensor('int8', [-1], []), /^INVALID_ARGUMENT: the shape .* but is \[ -1 \]/],
  [() => hostTensor('int8', [2], 'ab'), /^INVALID_ARGUMENT: values must be an array/],
  [() => hostTensor('int8', [2, 2], [1]), /int8 \[2, 2\] takes 4 values, but got 1/],
  [() => hostTensor('int8', Array(65).fill(1), [1]), /^LIMIT_EXCEEDED: .* 64 axes/],
  [() => toFloat32({ dtype: 'int32', shape: [1], data: [1] }), /must be an Int32Array for int32/],
])('bad input is named: %#', (call, message) => {
  expect(call).toThrow(message);
});
