// What each kernel of an image takes. The driver copies a launch's arguments by these sizes, and
// takes an image with no length, so both are checked here first.

import { TensorportError } from '@tensorport/core';

export interface KernelParameter {
  readonly size: number;
  /** A pointer is an integer. A cubin records only sizes, and a struct is opaque in PTX too. */
  readonly kind: 'float' | 'integer' | 'opaque';
}

type Kernels = Map<string, readonly KernelParameter[]>;

const ENTRY = /\.entry\s+([\w$%]+)\s*(?:\(([^)]*)\))?/g;
const PARAMETER = /\.(?<type>[bsuf])(?<bits>8|16|32|64|128)\b[^[]*(?:\[(?<count>\d+)\])?/;

const ELF = { magic: 0x464c457f, is64Bit: 2, cuda: 190 } as const;
const SECTION = { name: 0, type: 4, offset: 24, size: 32, bytes: 64 } as const;
/** The types of sections that have a size but no bytes in the file: ELF's own, and CUDA's memories. */
const EMPTY_SECTIONS = [8, 0x70000007, 0x70000009, 0x7000000a, 0x70000015];
/** A record in a kernel's `.nv.info` section. Only the sized form has more than four bytes. */
const RECORD = { sized: 4, parameter: 0x17, largeParameter: 0x45 } as const;

/** Each kernel in PTX or in a cubin, by its name there. */
export function kernelsIn(image: string | Uint8Array): Kernels {
  if (typeof image === 'string') return kernelsInPtx(image);
  const bytes = Buffer.from(image.buffer, image.byteOffset, image.length);
  const isElf = bytes.length >= 4 && bytes.readUInt32LE() === ELF.magic;
  if (!isElf) return kernelsInPtx(bytes.toString());
  try {
    return kernelsInCubin(bytes);
  } catch (error) {
    throw error instanceof RangeError ? damaged('is damaged or cut short') : error;
  }
}

function kernelsInPtx(ptx: string): Kernels {
  const text = ptx.replace(/"[^"\n]*"|\/\/.*|\/\*[\s\S]*?\*\//g, ' ');
  if (!/^\s*\.version\s/.test(text)) {
    const detail = 'the image is neither PTX, which starts with .version, nor a cubin.';
    throw new TensorportError('COMPILE_FAILED', detail);
  }
  if (text.split('{').length !== text.split('}').length) {
    throw new TensorportError('COMPILE_FAILED', 'the PTX is cut short: a brace is never closed.');
  }
  const kernels: Kernels = new Map();
  for (const [, name = '', list = ''] of text.matchAll(ENTRY)) {
    kernels.set(name, list.trim() === '' ? [] : list.split(',').map(readPtxParameter));
  }
  return kernels;
}

function readPtxParameter(declaration: string): KernelParameter {
  const { type, bits, count } = PARAMETER.exec(declaration)?.groups ?? {};
  if (!type) {
    const detail = `the PTX has a parameter that cannot be read: ${declaration.trim().slice(0, 100)}.`;
    throw new TensorportError('COMPILE_FAILED', detail);
  }
  const size = (Number(bits) / 8) * Number(count ?? 1);
  if (count || type === 'b') return { size, kind: 'opaque' };
  return { size, kind: type === 'f' ? 'float' : 'integer' };
}

function kernelsInCubin(bytes: Buffer): Kernels {
  if (bytes.readUInt8(4) !== ELF.is64Bit || bytes.readUInt16LE(18) !== ELF.cuda) {
    throw damaged('is an ELF file for something other than a GPU');
  }
  const sections = sectionsOf(bytes);
  const kernels: Kernels = new Map();
  for (const [section, records] of sections) {
    const name = /^\.nv\.info\.(.+)/.exec(section)?.[1];
    // Only a kernel has a bank of constants for its arguments.
    if (name && sections.has(`.nv.constant0.${name}`)) kernels.set(name, readRecords(records));
  }
  return kernels;
}

function sectionsOf(bytes: Buffer): Map<string, Buffer> {
  const sizeAt = (at: number): number => Number(bytes.readBigUInt64LE(at));
  const range = (start: number, length: number): Buffer => {
    if (start + length > bytes.length) throw new RangeError();
    return bytes.subarray(start, start + length);
  };
  range(sizeAt(32), bytes.readUInt16LE(54) * bytes.readUInt16LE(56));
  const table = sizeAt(40);
  const sections = Array.from({ length: bytes.readUInt16LE(60) }, (_, index) => {
    const at = table + index * SECTION.bytes;
    const header = range(at, SECTION.bytes);
    const isEmpty = EMPTY_SECTIONS.includes(header.readUInt32LE(SECTION.type));
    const contents = isEmpty
      ? range(0, 0)
      : range(sizeAt(at + SECTION.offset), sizeAt(at + SECTION.size));
    return { nameAt: header.readUInt32LE(SECTION.name), contents };
  });
  const names = sections[bytes.readUInt16LE(62)]?.contents;
  if (!names) throw new RangeError();
  return new Map(
    sections.map(({ nameAt, contents }) => [
      names.toString('utf8', nameAt, names.indexOf(0, nameAt)),
      contents,
    ]),
  );
}

function readRecords(records: Buffer): KernelParameter[] {
  const parameters: KernelParameter[] = [];
  for (let at = 0; at < records.length; ) {
    const attribute = records.readUInt8(at + 1);
    if (attribute === RECORD.parameter || attribute === RECORD.largeParameter) {
      const flags = records.readUInt32LE(at + 12);
      const size = attribute === RECORD.parameter ? flags >>> 18 : flags & 0xffff;
      parameters[records.readUInt16LE(at + 8)] = { size, kind: 'opaque' };
    }
    at += 4 + (records[at] === RECORD.sized ? records.readUInt16LE(at + 2) : 0);
  }
  if (Object.keys(parameters).length < parameters.length) throw new RangeError();
  return parameters;
}

function damaged(problem: string): TensorportError {
  return new TensorportError('INCOMPATIBLE_ARTIFACT', `the cubin ${problem}.`, {
    fix: 'Compile it again.',
  });
}
