// What each kernel of an image takes. The driver copies a launch's arguments by these sizes, and
// takes an image with no length, so both are checked here first.

import { quote, TensorportError } from '@tensorport/core/backend';

export interface KernelParameter {
  readonly size: number;
  /** A pointer is an integer. A cubin records only sizes, and a struct is opaque in PTX too. */
  readonly kind: 'float' | 'integer' | 'opaque';
}

type Kernels = Map<string, readonly KernelParameter[]>;

/** Far more than any kernel's code, and less than the longest string. */
const MAX_IMAGE_BYTES = 500 * 2 ** 20;
/** CUDA's own limit on all the parameters of a kernel. */
const MAX_PARAMETER_BYTES = 32_764;

// What is never closed runs to the end, so that no text is searched twice.
const IGNORED = /"[^"\n]*"|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g;
const ENTRY = /\.entry\s+([\w$%]+)\s*(?:\(([^)]*))?/g;
const PARAMETER = /\.(?<type>[bsuf])(?<bits>8|16|32|64|128)\b[^[]*(?:\[(?<count>\d+)\])?/;

const ELF = { magic: 0x464c457f, is64Bit: 2, cuda: 190 } as const;
const SECTION = { name: 0, type: 4, offset: 24, size: 32, bytes: 64 } as const;
const MAX_OVERLAP = 4;
/** The types of sections that have a size but no bytes in the file: ELF's own, and CUDA's memories. */
const EMPTY_SECTIONS = [8, 0x70000007, 0x70000009, 0x7000000a, 0x70000015];
/** A record in a kernel's `.nv.info` section. Only the sized form has more than four bytes. */
const RECORD = { sized: 4, parameter: 0x17, largeParameter: 0x45 } as const;

export function checkImageSize(length: number): void {
  if (length <= MAX_IMAGE_BYTES) return;
  const detail = `a CUDA program has at most ${MAX_IMAGE_BYTES} bytes, but this one has ${length}.`;
  throw new TensorportError('LIMIT_EXCEEDED', detail, { fix: 'Pass its data as tensors.' });
}

/** Each kernel in PTX or in a cubin, by its name there. */
export function kernelsIn(image: string | Uint8Array): Kernels {
  checkImageSize(image.length);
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
  const text = ptx.replace(IGNORED, ' ');
  if (!/^\s*\.version\s/.test(text)) {
    const detail = 'the image is neither PTX, which starts with .version, nor a cubin.';
    throw new TensorportError('COMPILE_FAILED', detail);
  }
  if (countOf('{', text) !== countOf('}', text)) {
    throw new TensorportError('COMPILE_FAILED', 'the PTX is cut short: a brace is never closed.');
  }
  const kernels: Kernels = new Map();
  for (const [, name = '', list = ''] of text.matchAll(ENTRY)) {
    const declarations = list.trim() === '' ? [] : list.split(',', MAX_PARAMETER_BYTES + 1);
    kernels.set(name, checkSize(name, declarations.map(readPtxParameter)));
  }
  return kernels;
}

function countOf(character: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(character); at >= 0; at = text.indexOf(character, at + 1)) count++;
  return count;
}

function checkSize(name: string, parameters: KernelParameter[]): KernelParameter[] {
  const total = parameters.reduce((sum, { size }) => sum + Math.max(size, 1), 0);
  if (total <= MAX_PARAMETER_BYTES) return parameters;
  throw new TensorportError(
    'LIMIT_EXCEEDED',
    `the parameters of the kernel ${quote(name)} have more than the ${MAX_PARAMETER_BYTES} bytes that CUDA allows.`,
    { fix: 'Pass a pointer to them.' },
  );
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
    if (name && sections.has(`.nv.constant0.${name}`))
      kernels.set(name, checkSize(name, readRecords(records)));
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
  // Sections may overlap and names may share their ends, but a whole file is read only a few times.
  let budget = MAX_OVERLAP * bytes.length;
  return new Map(
    sections.map(({ nameAt, contents }) => {
      const end = names.indexOf(0, nameAt);
      budget -= end - nameAt + contents.length;
      if (end < 0 || budget < 0) throw new RangeError();
      return [names.toString('utf8', nameAt, end), contents];
    }),
  );
}

function readRecords(records: Buffer): KernelParameter[] {
  const parameters = new Map<number, KernelParameter>();
  for (let at = 0; at < records.length; ) {
    const attribute = records.readUInt8(at + 1);
    if (attribute === RECORD.parameter || attribute === RECORD.largeParameter) {
      const flags = records.readUInt32LE(at + 12);
      const size = attribute === RECORD.parameter ? flags >>> 18 : flags & 0xffff;
      parameters.set(records.readUInt16LE(at + 8), { size, kind: 'opaque' });
    }
    at += 4 + (records[at] === RECORD.sized ? records.readUInt16LE(at + 2) : 0);
  }
  return Array.from({ length: parameters.size }, (_, position) => {
    const parameter = parameters.get(position);
    if (!parameter) throw new RangeError();
    return parameter;
  });
}

function damaged(problem: string): TensorportError {
  return new TensorportError('INCOMPATIBLE_ARTIFACT', `the cubin ${problem}.`, {
    fix: 'Compile it again.',
  });
}
