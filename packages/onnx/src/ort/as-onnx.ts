// An .ort file stands in for two: a small ModelProto, and the external data that holds its weights.
// So there is one reader, and the weights are mapped, kept and saved as those of any other model are.

import { TensorportError } from '@tensorport/core';
import { HeldMemory, paced } from '@tensorport/core/backend';
import { within } from '@tensorport/graph';
import { type ExternalRange, type OnnxFile, openOnnxFile } from '@tensorport/weights-mmap/onnx';
import { ProtoWriter } from './proto-writer.js';
import { Table } from './table.js';
import { WEIGHTS_LOCATION } from './tensors.js';
import { writeModel } from './translation.js';

/** The result takes over `file`. */
export async function asOnnx(file: OnnxFile, signal: AbortSignal | undefined): Promise<OnnxFile> {
  const whole = file.bytes();
  const model = await translate(whole, file.name, signal);
  return {
    ...model,
    viewExternal: async (tensors) =>
      tensors.map(({ data, byteLength }) => {
        const { byteOffset } = data as ExternalRange;
        return whole.subarray(byteOffset, byteOffset + byteLength);
      }),
    checkUnchanged: file.checkUnchanged,
    keep: file.keep,
    async keepWhole() {
      await file.keepWhole();
      return new Map([[WEIGHTS_LOCATION, [file.bytes()]]]);
    },
    [Symbol.dispose]() {
      model[Symbol.dispose]();
      file[Symbol.dispose]();
    },
  };
}

async function translate(
  bytes: Uint8Array,
  name: string,
  signal: AbortSignal | undefined,
): Promise<OnnxFile> {
  using out = new ProtoWriter();
  try {
    await paced(writeModel(Table.rootOf(bytes), out), signal);
  } catch (error) {
    signal?.throwIfAborted();
    throw named(name, error);
  }
  using _room = HeldMemory.take(out.length, `the graph of ${name}`);
  return await openOnnxFile(await paced(out.join(), signal), { ...(signal && { signal }) }, name);
}

function named(name: string, error: unknown): TensorportError {
  if (!(error instanceof TensorportError) || error.code !== 'BAD_FILE') return within(name, error);
  const detail = `${name} is an .ort file that is damaged or cut short: ${error.detail}`;
  return new TensorportError('BAD_FILE', detail, { fix: 'Download or convert it again.' });
}
