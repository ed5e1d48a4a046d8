// Joins tensors along an axis, and cuts one apart. It is done on the host, since a program would have to be
// made again for each number of parts.

import type { Client, DType, Tensor } from '@tensorport/core';
import {
  allocateBytes,
  byteLengthOf,
  bytesOf,
  DTYPES,
  elementCount,
  formatType,
  paced,
  SLICE_BYTES,
  type Steps,
} from '@tensorport/core/backend';
import { invalid, unsupported } from '../errors.js';
import { upload } from '../upload.js';

/** Narrow rows are copied this many at a step, and a row this wide is a step of its own. */
const ROWS_PER_STEP = 1024;

/** Rows of bytes, from `offset` on and `stride` apart. */
interface Rows {
  readonly bytes: Uint8Array;
  readonly offset: number;
  readonly stride: number;
}

/** `axis` may count from the end. With `addsAxis` each part gets a new axis there. */
export async function join(
  parts: readonly Tensor[],
  { axis: given, addsAxis }: { readonly axis: number; readonly addsAxis: boolean },
  client: Client,
  signal: AbortSignal | undefined,
): Promise<Tensor> {
  const [first] = parts;
  if (!first) throw invalid('the sequence is empty');
  const { dtype } = first;
  const rank = first.shape.length + Number(addsAxis);
  if (given < -rank || given >= rank)
    throw invalid(`a tensor of rank ${rank} has no axis ${given}`);
  const axis = (given + rank) % rank;
  const others = ({ shape }: Tensor): readonly number[] =>
    addsAxis ? shape : shape.toSpliced(axis, 1);
  const rest = others(first).join();
  const odd = parts.find((x) => x.shape.length !== first.shape.length || others(x).join() !== rest);
  if (odd) {
    throw invalid(`${formatType(first)} and ${formatType(odd)} must agree except on axis ${axis}`);
  }
  const lengthOf = ({ shape }: Tensor): number => (addsAxis ? 1 : (shape[axis] as number));
  const total = parts.reduce((sum, part) => sum + lengthOf(part), 0);
  const shape = others(first).toSpliced(axis, 0, total);
  const { count, unit } = layoutOf(dtype, shape, axis);
  const whole = { bytes: allocateBytes(count * total * unit), offset: 0, stride: total * unit };
  for (const part of parts) {
    const width = lengthOf(part) * unit;
    const bytes = bytesOf(await part.read({ signal }));
    await paced(copy({ bytes, offset: 0, stride: width }, whole, count, width), signal);
    whole.offset += width;
  }
  return upload(client, dtype, shape, whole.bytes, signal);
}

/** The parts of `x` that have these lengths along an axis. Without `keepsAxis` each length is 1. */
export async function cut(
  x: Tensor,
  lengths: readonly number[],
  { axis, keepsAxis }: { readonly axis: number; readonly keepsAxis: boolean },
  client: Client,
  signal: AbortSignal | undefined,
): Promise<Tensor[]> {
  const { dtype, shape } = x;
  const { count, unit } = layoutOf(dtype, shape, axis);
  const stride = (shape[axis] as number) * unit;
  const whole = { bytes: bytesOf(await x.read({ signal })), offset: 0, stride };
  const parts: Tensor[] = [];
  try {
    for (const length of lengths) {
      const width = length * unit;
      const bytes = allocateBytes(count * width);
      await paced(copy(whole, { bytes, offset: 0, stride: width }, count, width), signal);
      const own = keepsAxis ? shape.with(axis, length) : shape.toSpliced(axis, 1);
      parts.push(await upload(client, dtype, own, bytes, signal));
      whole.offset += width;
    }
    return parts;
  } catch (error) {
    for (const part of parts) part.dispose();
    throw error;
  }
}

/** How many rows the axes before `axis` make, and the bytes of one step along it. */
function layoutOf(dtype: DType, shape: readonly number[], axis: number) {
  if (DTYPES[dtype].bits < 8) throw unsupported(`joining or cutting a stored sequence of ${dtype}`);
  const unit = byteLengthOf(dtype, elementCount(shape.slice(axis + 1)));
  return { count: elementCount(shape.slice(0, axis)), unit };
}

function* copy(from: Rows, to: Rows, count: number, width: number): Steps {
  for (let row = 0; row < count && width > 0; row++) {
    for (let start = 0; start < width; start += SLICE_BYTES) {
      const source = from.offset + row * from.stride + start;
      const piece = from.bytes.subarray(source, source + Math.min(width - start, SLICE_BYTES));
      to.bytes.set(piece, to.offset + row * to.stride + start);
      if (width >= ROWS_PER_STEP || (row + 1) % ROWS_PER_STEP === 0) yield;
    }
  }
}
