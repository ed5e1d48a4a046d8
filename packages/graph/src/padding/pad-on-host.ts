import type { DType, Tensor } from '@tensorport/core';
import {
  allocateBytes,
  byteLengthOf,
  bytesOf,
  elementCount,
  HeldMemory,
  paced,
  SLICE_BYTES,
  type Steps,
} from '@tensorport/core/backend';
import { upload } from '../upload.js';
import { PADDING } from './policy.js';

/**
 * A tensor of `shape` with one of `parts` in the prefix of each axis, or with several along a new first
 * axis. It goes through the host, since a program for each pair of shapes would cost a compile.
 */
export async function padOnHost(
  parts: readonly Tensor[],
  shape: readonly number[],
  signal: AbortSignal | undefined,
): Promise<Tensor> {
  const { dtype, device, shape: first } = parts[0] as Tensor;
  const room = shape.slice(shape.length - first.length);
  const stride = byteLengthOf(dtype, elementCount(room));
  const sources = await Promise.all(parts.map((part) => part.read({ signal })));
  const byteLength = byteLengthOf(dtype, elementCount(shape));
  using _held = await HeldMemory.wait(byteLength, 'padding an input', signal);
  const bytes = allocateBytes(byteLength);
  PADDING.prefill?.(dtype, bytes);
  for (const [at, source] of sources.entries()) {
    const place = { bytes: bytes.subarray(at * stride), shape: room };
    await paced(
      spread(dtype, { bytes: bytesOf(source), shape: (parts[at] as Tensor).shape }, place),
      signal,
    );
  }
  return await upload(device.client, dtype, shape, bytes, signal);
}

interface Dense {
  readonly bytes: Uint8Array;
  readonly shape: readonly number[];
}

/** Copies an array into the prefix of each axis of a larger one. */
function* spread(dtype: DType, from: Dense, to: Dense): Steps<void> {
  const innermost = Math.max(
    from.shape.findLastIndex((length, axis) => length !== to.shape[axis]),
    0,
  );
  const [run, stride] = [from, to].map(({ shape }) =>
    byteLengthOf(dtype, elementCount(shape.slice(innermost))),
  ) as [number, number];
  for (let done = 0; done < from.bytes.length; ) {
    let [rest, row, rows] = [Math.floor(done / run), 0, 1];
    for (let axis = innermost - 1; axis >= 0; axis--) {
      row += (rest % (from.shape[axis] as number)) * rows;
      rest = Math.floor(rest / (from.shape[axis] as number));
      rows *= to.shape[axis] as number;
    }
    const count = Math.min(run - (done % run), SLICE_BYTES);
    to.bytes.set(from.bytes.subarray(done, done + count), row * stride + (done % run));
    done += count;
    yield;
  }
}
