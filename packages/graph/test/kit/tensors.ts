import { hostTensor, toFloat32 } from '@tensorport/core';
import { expect } from 'vitest';

/** Values from -2 to 2 that are the same in every run. */
export function random(shape, dtype = 'float32', seed = 1) {
  let state = seed * 7919 + shape.length;
  const next = () => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return (state / 2 ** 32) * 4 - 2;
  };
  const length = shape.reduce((count, size) => count * size, 1);
  const fit = (value) => {
    if (dtype === 'bool') return Number(value > 0);
    if (dtype.startsWith('uint')) return Math.round(Math.abs(value) * 20);
    return dtype.startsWith('int') ? Math.round(value * 20) : value;
  };
  return hostTensor(dtype, shape, Array.from({ length }, next).map(fit));
}

export function expectClose(actual, expected, { absolute = 1e-5, relative = 1e-5 } = {}) {
  expect(Object.keys(actual).sort()).toEqual(Object.keys(expected).sort());
  for (const [name, wanted] of Object.entries(expected)) {
    const got = actual[name];
    expect({ name, dtype: got.dtype, shape: got.shape }).toEqual({
      name,
      dtype: wanted.dtype,
      shape: wanted.shape,
    });
    if (!wanted.dtype.includes('float')) {
      expect(got.data).toEqual(wanted.data);
      continue;
    }
    const [ours, theirs] = [got, wanted].map((x) =>
      x.dtype === 'float64' ? x.data : toFloat32(x),
    );
    const wrong = theirs.findIndex(
      (value, at) =>
        !Object.is(value, ours[at]) &&
        !(Math.abs(value - ours[at]) <= absolute + relative * Math.min(Math.abs(value), 1e38)),
    );
    expect(wrong, `${name}[${wrong}] is ${ours[wrong]}, not ${theirs[wrong]}`).toBe(-1);
  }
}
