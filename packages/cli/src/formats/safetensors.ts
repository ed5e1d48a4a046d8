import { type HostTensor, TensorportError } from '@tensorport/core';
import { bytesOf, DTYPES, quote } from '@tensorport/core/backend';
import { openWeights } from '@tensorport/weights-mmap';
import { safetensorsTypeOf } from '@tensorport/weights-mmap/tools';
import { within } from '../failure.js';
import type { Source } from './source.js';

const LENGTH_BYTES = 8;

/** The format has no signature, but no text has the zeros that end its header's length. */
export function isSafetensors({ bytes }: Source): boolean {
  return bytes.toString('latin1', 4, LENGTH_BYTES + 1) === '\0\0\0\0{';
}

export async function readSafetensors(source: Source): Promise<Map<string, HostTensor>> {
  try {
    using weights = await openWeights(source.bytes);
    const copyOf = (name: string): HostTensor => {
      const tensor = weights.get(name);
      return { ...tensor, data: tensor.data.slice() } as HostTensor;
    };
    return new Map(weights.names.map((name) => [name, copyOf(name)]));
  } catch (error) {
    throw within(source.name, error);
  }
}

/** The parts of a file. The widest elements come first, which aligns every tensor with no gap. */
export function encodeSafetensors(tensors: ReadonlyMap<string, HostTensor>): Uint8Array[] {
  const sorted = [...tensors].sort(([, a], [, b]) => DTYPES[b.dtype].bits - DTYPES[a.dtype].bits);
  let end = 0;
  const members = sorted.map(([name, tensor]) => {
    const start = end;
    end += tensor.data.byteLength;
    return [name, { dtype: typeOf(name, tensor), shape: tensor.shape, data_offsets: [start, end] }];
  });
  const json = JSON.stringify(Object.fromEntries(members));
  const length = Math.ceil(Buffer.byteLength(json) / LENGTH_BYTES) * LENGTH_BYTES;
  const header = Buffer.alloc(LENGTH_BYTES + length, ' ');
  header.writeBigUInt64LE(BigInt(length));
  header.write(json, LENGTH_BYTES);
  return [header, ...sorted.map(([, { data }]) => bytesOf(data))];
}

function typeOf(name: string, { dtype }: HostTensor): string {
  const type = safetensorsTypeOf(dtype);
  if (type && name !== '__metadata__') return type;
  const problem = type
    ? 'is a name that safetensors reserves'
    : `is ${dtype}, which safetensors lacks`;
  throw new TensorportError('UNSUPPORTED', `${quote(name)} ${problem}.`, {
    fix: 'Write it to a .json file.',
  });
}
