// What a raw module says about itself. IREE loads one that is cut short or built for another CPU,
// and the process then dies in its code. By default a module is a ZIP archive of a flatbuffer and the
// executables that it calls, which gives each part a checksum.

import { crc32 } from 'node:zlib';
import { TensorportError } from '@tensorport/core';
import {
  bytesOf,
  checkNotTransferred,
  inSlices,
  SLICE_BYTES,
  type Steps,
} from '@tensorport/core/backend';
import { featuresOf } from './compile/features.js';
import { CHECKS_SIZES } from './compile/size-checks.js';

const LOCAL_HEADER = {
  signature: 0x04034b50,
  checksum: 14,
  size: 18,
  lengths: 26,
  end: 30,
} as const;
const DIRECTORY_END = { signature: 0x06054b50, byteLength: 22 } as const;
const ZIP64 = { tag: 1, marker: 0xffffffff } as const;

const FEATURES = /^tensorport\.features=([\w,.-]*);/;
const CPU_TARGET = '#hal.executable.target<"llvm-cpu"';
/** Room for the features of many targets. */
const MAX_TEXT_BYTES = 2 ** 15;
const ARCHITECTURES: Readonly<Record<string, string>> = { x86_64: 'x64', arm_64: 'arm64' };

/** Throws unless the module is whole, as far as it can tell, and gives what it says of itself. */
export function* checkVmfb(
  vmfb: Uint8Array,
): Steps<{ features: readonly string[]; checksSizes: boolean }> {
  const { buffer, byteOffset, length } = bytesOf(vmfb);
  const bytes = Buffer.from(buffer, byteOffset, length);
  const isArchive = bytes.length >= 4 && bytes.readUInt32LE() === LOCAL_HEADER.signature;
  const flatbuffer = isArchive ? yield* checkArchive(bytes) : bytes;
  if (flatbuffer.length < 16 || flatbuffer.toString('latin1', 8, 12) !== 'IREE') {
    throw incompatible(`is not an IREE module (${bytes.length} bytes)`);
  }
  const end = flatbuffer.readUInt32LE();
  if (end > flatbuffer.length) throw incompatible('is cut short');
  const own = flatbuffer.subarray(0, end);
  return { features: featuresIn(own), checksSizes: own.includes(CHECKS_SIZES) };
}

/** Checks each member, and gives the first. */
function* checkArchive(bytes: Buffer): Steps<Buffer> {
  const limit = bytes.length - DIRECTORY_END.byteLength;
  if (limit < LOCAL_HEADER.end || bytes.readUInt32LE(limit) !== DIRECTORY_END.signature) {
    throw incompatible('is cut short');
  }
  const { length } = bytes;
  let first: Buffer | undefined;
  // Members that have no name lie between the others with no header, so each is searched for.
  for (let at = 0; at >= 0 && at + LOCAL_HEADER.end < limit; ) {
    const { start, end } = extentOf(bytes, at);
    if (end > limit) throw incompatible('is damaged: one of its parts passes its end');
    const member = bytes.subarray(start, end);
    let checksum = 0;
    yield* inSlices(member.length, SLICE_BYTES, (from, to) => {
      checkNotTransferred(bytes, length);
      checksum = crc32(member.subarray(from, to), checksum);
    });
    checkNotTransferred(bytes, length);
    if (checksum !== bytes.readUInt32LE(at + LOCAL_HEADER.checksum)) {
      throw incompatible('is damaged: a checksum does not match');
    }
    first ??= member;
    at = bytes.indexOf(bytes.subarray(0, LOCAL_HEADER.checksum), end);
  }
  return first ?? bytes;
}

function extentOf(bytes: Buffer, header: number): { start: number; end: number } {
  const extra = header + LOCAL_HEADER.end + bytes.readUInt16LE(header + LOCAL_HEADER.lengths);
  const start = extra + bytes.readUInt16LE(header + LOCAL_HEADER.lengths + 2);
  let size = bytes.readUInt32LE(header + LOCAL_HEADER.size);
  const stop = Math.min(start, bytes.length) - 12;
  for (let at = extra; size === ZIP64.marker && at <= stop; at += 4 + bytes.readUInt16LE(at + 2)) {
    if (bytes.readUInt16LE(at) === ZIP64.tag) size = Number(bytes.readBigUInt64LE(at + 4));
  }
  return { start, end: start + size };
}

/**
 * Our compiles record what they need. Any other module quotes its targets, in the message that it
 * gives where none suits, and at the least it names their architectures.
 */
function featuresIn(flatbuffer: Buffer): string[] {
  const textAt = (at: number): string => flatbuffer.toString('latin1', at, at + MAX_TEXT_BYTES);
  const marker = flatbuffer.indexOf('tensorport.features=');
  const recorded = marker >= 0 && FEATURES.exec(textAt(marker))?.[1];
  if (recorded) return recorded.split(',');
  const quoted = flatbuffer.indexOf(CPU_TARGET);
  const [message = ''] = quoted < 0 ? [] : textAt(quoted).split('\0', 1);
  const targets = message
    .split(CPU_TARGET)
    .map(featuresOf)
    .filter(({ length }) => length > 0);
  // IREE takes the first that has this architecture, whatever its features.
  const chosen = targets.find(([system]) => system === `linux-${process.arch}`) ?? targets[0];
  if (chosen) return chosen;
  const built = Object.entries(ARCHITECTURES)
    .filter(([name]) => flatbuffer.includes(`-elf-${name}`))
    .map(([, architecture]) => `${process.platform}-${architecture}`);
  return built.length === 1 ? built : [];
}

function incompatible(problem: string): TensorportError {
  return new TensorportError('INCOMPATIBLE_ARTIFACT', `the .vmfb ${problem}.`, {
    fix: 'Copy it or compile it again.',
  });
}
