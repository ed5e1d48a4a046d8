// NumPy's file of one array: a signature, a version, a Python dictionary as text, then the elements.

import { type DType, type HostTensor, TensorportError } from '@tensorport/core';
import {
  allocateBytes,
  arrayOver,
  byteLengthOf,
  bytesOf,
  checkShape,
  DTYPES,
  elementCount,
  formatType,
  quote,
  type TensorType,
} from '@tensorport/core/backend';
import { refusal, type Source } from './source.js';

const MAGIC = Buffer.from('\x93NUMPY', 'latin1');
const AT = { major: 6, minor: 7, headerLength: 8 } as const;
/** The most that version 1 can state. Only records, which are no tensors, need more. */
const MAX_HEADER_BYTES = 0xffff;
const ALIGNMENT = 64;

const DTYPE_BY_CODE: ReadonlyMap<string, DType> = new Map([
  ['b1', 'bool'],
  ['i1', 'int8'],
  ['i2', 'int16'],
  ['i4', 'int32'],
  ['i8', 'int64'],
  ['u1', 'uint8'],
  ['u2', 'uint16'],
  ['u4', 'uint32'],
  ['u8', 'uint64'],
  ['f2', 'float16'],
  ['f4', 'float32'],
  ['f8', 'float64'],
  ['c8', 'complex64'],
  ['c16', 'complex128'],
]);

interface Header extends TensorType {
  readonly isBigEndian: boolean;
  readonly isFortran: boolean;
}

export function isNpy({ bytes }: Source): boolean {
  return MAGIC.equals(bytes.subarray(0, MAGIC.length));
}

/** Reads versions 1 to 3, in either order of axes and of bytes. */
export function readNpy(source: Source): HostTensor {
  const { text, body } = split(source);
  const header = parseHeader(source, text);
  const { dtype, shape } = header;
  const expected = byteLengthOf(dtype, elementCount(shape));
  if (body.length !== expected) {
    const problem =
      body.length < expected ? 'is cut short' : 'has more than one array, or is damaged';
    throw refusal(
      source,
      `${problem}: ${formatType(header)} takes ${expected} bytes, but ${body.length} follow its header`,
    );
  }
  if (header.isBigEndian) swapBytes(body, DTYPES[dtype].array.BYTES_PER_ELEMENT);
  const data = arrayOver(dtype, header.isFortran ? toRowMajor(body, header) : body);
  return { dtype, shape, data } as HostTensor;
}

function split(source: Source): { text: string; body: Buffer } {
  const { bytes } = source;
  if (!isNpy(source)) throw refusal(source, "is not a .npy file: it lacks NumPy's signature");
  const [major = 1, minor = 0] = bytes.subarray(AT.major);
  if (major < 1 || major > 3 || minor !== 0) {
    throw refusal(
      source,
      `has .npy version ${major}.${minor}, but this release reads 1.0, 2.0 and 3.0`,
      { code: 'UNSUPPORTED' },
    );
  }
  const width = major === 1 ? 2 : 4;
  const start = AT.headerLength + width;
  const length = bytes.length < start ? 0 : bytes.readUIntLE(AT.headerLength, width);
  if (start + length > bytes.length) throw refusal(source, 'is cut short, within its header');
  if (length > MAX_HEADER_BYTES) {
    throw refusal(source, `has a header of ${length} bytes, but the limit is ${MAX_HEADER_BYTES}`, {
      code: 'LIMIT_EXCEEDED',
    });
  }
  const text = bytes.toString(major === 3 ? 'utf8' : 'latin1', start, start + length);
  return { text, body: bytes.subarray(start + length) };
}

function parseHeader(source: Source, text: string): Header {
  const field = (key: string, value: RegExp): string => {
    const found = new RegExp(`['"]${key}['"]\\s*:\\s*${value.source}`).exec(text)?.[1];
    if (found === undefined) throw refusal(source, `is damaged: its header has no valid ${key}`);
    return found;
  };
  const descr = field('descr', /('[^']*'|"[^"]*"|\[)/);
  const isFortran = field('fortran_order', /(True|False)/) === 'True';
  // Python 2 wrote an L after a size.
  const sizes = field('shape', /\(\s*((?:\d+L?\s*,\s*)*(?:\d+L?\s*)?)\)/).match(/\d+/g) ?? [];
  const shape = checkShape(sizes.map(Number), source.name);
  return { dtype: dtypeOf(source, descr), shape, isBigEndian: descr[1] === '>', isFortran };
}

function dtypeOf(source: Source, descr: string): DType {
  const code = descr.slice(1, -1).replace(/^[<>|=]/, '');
  const dtype = DTYPE_BY_CODE.get(code);
  if (dtype) return dtype;
  const contents = descr === '[' ? 'records' : `elements of the type ${quote(code)}`;
  throw refusal(source, `holds ${contents}, and not plain numbers or booleans`, {
    code: 'UNSUPPORTED',
    fix: 'Convert it with astype. For bfloat16 and float8, use safetensors.',
  });
}

function swapBytes(bytes: Buffer, width: number): void {
  if (width === 2) bytes.swap16();
  if (width === 4) bytes.swap32();
  if (width === 8) bytes.swap64();
}

function toRowMajor(bytes: Uint8Array, { dtype, shape }: TensorType): Uint8Array {
  const result = allocateBytes(bytes.length);
  let to = 0;
  // In Fortran's order the first axis has the least stride, which is one element's width.
  const width = byteLengthOf(dtype, 1);
  const copy = (axis: number, from: number, stride: number): void => {
    const size = shape[axis];
    if (size === undefined) {
      for (let at = from; at < from + width; at++) result[to++] = bytes[at] as number;
      return;
    }
    for (let index = 0; index < size; index++) copy(axis + 1, from + index * stride, stride * size);
  };
  if (bytes.length > 0) copy(0, 0, width);
  return result;
}

/** The parts of a file of version 1, as `numpy.save` writes it. */
export function encodeNpy(name: string, { dtype, shape, data }: HostTensor): Uint8Array[] {
  const [code] = [...DTYPE_BY_CODE].find((entry) => entry[1] === dtype) ?? [];
  if (!code) {
    throw new TensorportError('UNSUPPORTED', `${quote(name)} is ${dtype}, which .npy lacks.`, {
      fix: 'Write it to a .safetensors or .json file.',
    });
  }
  const order = DTYPES[dtype].bits === 8 ? '|' : '<';
  const tuple = `(${shape.join(', ')}${shape.length === 1 ? ',' : ''})`;
  const text = `{'descr': '${order}${code}', 'fortran_order': False, 'shape': ${tuple}, }`;
  const start = AT.headerLength + 2;
  const header = Buffer.alloc(Math.ceil((start + text.length + 1) / ALIGNMENT) * ALIGNMENT, ' ');
  header.set([...MAGIC, 1, 0]);
  header.writeUInt16LE(header.length - start, AT.headerLength);
  header.write(text, start);
  header.write('\n', header.length - 1);
  return [header, bytesOf(data)];
}
