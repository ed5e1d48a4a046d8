import { bytesOf, inSlices, type Steps } from '@tensorport/core/backend';
import { spellerOf } from '@tensorport/onnx/tools';
import { lengthOf } from './body.js';
import { datatypeOf } from './datatypes.js';
import { type AnyTensor, LENGTH_BYTES, SLICE_ELEMENTS } from './read-tensor.js';

export interface Answered {
  readonly name: string;
  readonly tensor: AnyTensor;
  readonly isBinary: boolean;
}

/** The two parts of a response's body. They stay in pieces, since joining them could not pause. */
export interface ResponseParts {
  readonly json: readonly Uint8Array[];
  readonly binary: readonly Uint8Array[];
}

/** Writes `outputs` after the `fields`, of which there must be one at least. */
export function* writeResponse(fields: object, outputs: readonly Answered[]): Steps<ResponseParts> {
  const json = [Buffer.from(`${opened(fields)},"outputs":[`)];
  const binary: Uint8Array[] = [];
  for (const [index, { name, tensor, isBinary }] of outputs.entries()) {
    const start = `${index > 0 ? ',' : ''}${opened({ name, datatype: datatypeOf(tensor.dtype), shape: tensor.shape })}`;
    if (isBinary) {
      const pieces = yield* bytesFor(tensor);
      json.push(Buffer.from(`${start},"parameters":{"binary_data_size":${lengthOf(pieces)}}}`));
      for (const piece of pieces) binary.push(piece);
    } else {
      json.push(Buffer.from(`${start},"data":[`));
      yield* inSlices(tensor.data.length, SLICE_ELEMENTS, (from, to) => {
        json.push(Buffer.from(`${from > 0 ? ',' : ''}${spell(tensor, from, to)}`));
      });
      json.push(Buffer.from(']}'));
    }
  }
  json.push(Buffer.from(']}'));
  return { json, binary };
}

/** An object's JSON, with no closing brace. */
function opened(fields: object): string {
  return JSON.stringify(fields).slice(0, -1);
}

function spell({ dtype, data }: AnyTensor, from: number, to: number): string {
  const length = to - from;
  const speller = spellerOf({ dtype, shape: [length], data: data.slice(from, to) } as AnyTensor);
  return Array.from({ length }, (_, index) => speller(index)).join();
}

function* bytesFor(tensor: AnyTensor): Steps<Uint8Array[]> {
  if (tensor.dtype !== 'string') return [bytesOf(tensor.data)];
  const pieces: Uint8Array[] = [];
  yield* inSlices(tensor.data.length, SLICE_ELEMENTS, (from, to) => {
    pieces.push(Buffer.concat(tensor.data.slice(from, to).map(withLength)));
  });
  return pieces;
}

function withLength(text: string): Buffer {
  const length = Buffer.byteLength(text);
  const bytes = Buffer.allocUnsafe(LENGTH_BYTES + length);
  bytes.write(text, bytes.writeUInt32LE(length));
  return bytes;
}
