import { expect } from 'vitest';
import type { Client, Tensor } from '../api.js';
import { type ErrorCode, TensorportError } from '../errors.js';
import { bytesOf } from '../host/arrays.js';

/** Compares bits, so that NaNs count and a failure on megabytes stays readable. */
export function expectBytes(actual: ArrayBufferView, expected: ArrayBufferView): void {
  const [got, wanted] = [bytesOf(actual), bytesOf(expected)];
  expect(got.length, 'the number of bytes').toBe(wanted.length);
  if (Buffer.compare(got, wanted) === 0) return;
  const at = got.findIndex((byte, index) => byte !== wanted[index]);
  expect(got.slice(at, at + 16), `the bytes from ${at} on`).toEqual(wanted.slice(at, at + 16));
}

export async function expectValues(
  tensor: Tensor | undefined,
  values: Iterable<number>,
): Promise<void> {
  expect([...((await tensor?.read()) ?? [])]).toEqual([...values]);
}

/** Expects what the arithmetic program gives for the samples `A` and `B`. */
export async function expectArithmetic(outputs: readonly Tensor[]): Promise<void> {
  expect(outputs).toHaveLength(2);
  await expectValues(outputs[0], [11, 22, 33, 44]);
  await expectValues(outputs[1], [9, 18, 27, 36]);
}

/** Expects a promise to reject, or a function to throw, with this code. */
export async function expectError(
  failing: Promise<unknown> | (() => unknown),
  code: ErrorCode,
  message: RegExp = /./,
): Promise<void> {
  let error: unknown;
  try {
    if (typeof failing === 'function') failing();
    else await failing;
  } catch (thrown) {
    error = thrown;
  }
  expect(error).toBeInstanceOf(TensorportError);
  expect(error).toMatchObject({ code, message: expect.stringMatching(message) });
}

export function bytesInUse({ devices }: Client): number {
  return devices.reduce((sum, device) => sum + device.memoryStats().bytesInUse, 0);
}
