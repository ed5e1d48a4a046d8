import {
  bytesOf,
  DTYPES,
  invalidArgument,
  isBytes,
  isSize,
  TensorportError,
} from '@tensorport/core/backend';
import { openAddon, type Triple } from './addon.js';
import type { Geometry } from './api.js';
import type { Gpu } from './gpu.js';
import type { Entry } from './module.js';
import { badScalar, scalarOf, writeScalar } from './scalars.js';
import type { KernelParameter } from './signature.js';
import type { Allocation, Stream } from './stream.js';

/** An argument that is the address of device memory. */
export class Pointer {
  constructor(
    readonly allocation: Allocation,
    readonly isWritten: boolean,
  ) {}
}

// The positions of the fields of `Header` and `Slot` in native/driver/bind_kernels.cc, in words.
const GRID = 0;
const BLOCK = 3;
const SHARED_BYTES = 6;
const SLOT_COUNT = 7;
const SLOTS = 8;
const SLOT_WORDS = 3;

/** A kernel has at most 32 KiB of parameters, and each takes a slot and up to 15 bytes of padding here. */
const PACKET_BYTES = 2 ** 20;
const VALUE_ALIGNMENT = 16;

/** Every launch is written into one array, so that it allocates little and crosses in one call. */
let packet: { bytes: Uint8Array; words: Uint32Array; view: DataView } | undefined;

/** The driver would take the arguments of a launch that is mixed with another for addresses. */
let isWriting = false;

function openPacket(): NonNullable<typeof packet> {
  if (packet) return packet;
  const bytes = new Uint8Array(PACKET_BYTES);
  packet = { bytes, words: new Uint32Array(bytes.buffer), view: new DataView(bytes.buffer) };
  return packet;
}

/** Checks a launch and queues it. Each argument is a `Pointer`, null, a scalar or bytes. */
export function launch(
  gpu: Gpu,
  stream: Stream,
  entry: Entry,
  geometry: Geometry,
  args: readonly unknown[],
): void {
  if (isWriting) {
    throw new TensorportError(
      'INVALID_ARGUMENT',
      "a getter of one launch's arguments began another.",
    );
  }
  isWriting = true;
  try {
    const blocks = writeGeometry(gpu, entry, geometry);
    writeArguments(entry, args);
    if (blocks > 0)
      openAddon().launch(stream.handle, entry.module, entry.index, openPacket().bytes);
  } finally {
    isWriting = false;
  }
}

/** Throws unless `args` suit the kernel's parameters. */
export function writeArguments(entry: Entry, args: readonly unknown[]): void {
  const { name, parameters } = entry;
  if (args.length !== parameters.length) {
    const list = parameters.map(describe).join(', ');
    const detail = `${name} takes ${parameters.length} arguments (${list}), but got ${args.length}.`;
    throw new TensorportError('INVALID_ARGUMENT', detail);
  }
  const { words } = openPacket();
  words[SLOT_COUNT] = args.length;
  let end = 4 * (SLOTS + SLOT_WORDS * args.length);
  for (let position = 0; position < args.length; position++) {
    const argument = args[position];
    const slot = SLOTS + SLOT_WORDS * position;
    const at = Math.ceil(end / VALUE_ALIGNMENT) * VALUE_ALIGNMENT;
    const isPointer = argument instanceof Pointer;
    words[slot] = at;
    words[slot + 1] = isPointer ? argument.allocation.handle : 0;
    words[slot + 2] = isPointer && argument.isWritten ? 1 : 0;
    end = at + writeValue(entry, position, argument, at);
  }
}

/** Returns the value's size. */
function writeValue(entry: Entry, position: number, argument: unknown, at: number): number {
  const { bytes, view } = openPacket();
  if (argument instanceof Pointer || argument === null) {
    view.setBigUint64(at, 0n);
    return checkParameter(entry, position, 8, 'integer', 'a pointer');
  }
  const scalar = scalarOf(argument);
  if (scalar) {
    const { kind, bits } = DTYPES[scalar.dtype];
    checkParameter(entry, position, bits / 8, kind === 'float' ? kind : 'integer', scalar.dtype);
    if (writeScalar(view, at, scalar)) return bits / 8;
    throw badScalar(argumentName(entry, position), scalar);
  }
  if (isBytes(argument)) {
    checkParameter(entry, position, argument.length, 'opaque', `${argument.length} bytes`);
    bytes.set(bytesOf(argument), at);
    return argument.length;
  }
  const expected = "a DeviceBuffer, a Tensor or a scalar such as { dtype: 'int32', value: 4 }";
  throw invalidArgument(argumentName(entry, position), expected, argument);
}

function checkParameter(
  entry: Entry,
  position: number,
  size: number,
  kind: KernelParameter['kind'],
  given: string,
): number {
  const parameter = entry.parameters[position] as KernelParameter;
  const agrees = parameter.kind === kind || parameter.kind === 'opaque';
  if (agrees && parameter.size === size) return size;
  const detail = `${argumentName(entry, position)} must be ${describe(parameter)}, but is ${given}.`;
  throw new TensorportError('INVALID_ARGUMENT', detail);
}

export function argumentName({ name }: Entry, position: number): string {
  return `argument ${position} of ${name}`;
}

function describe({ kind, size }: KernelParameter): string {
  if (kind === 'opaque') return `a value of ${size} bytes`;
  return `a ${size * 8}-bit ${kind}${kind === 'integer' && size === 8 ? ' or pointer' : ''}`;
}

/** Returns the number of blocks. */
function writeGeometry({ native }: Gpu, entry: Entry, geometry: Geometry): number {
  if (typeof geometry !== 'object' || geometry === null) {
    throw invalidArgument('the geometry', 'an object with a grid and a block', geometry);
  }
  const { grid, block, sharedMemory = 0 } = geometry;
  const { name, maxThreads, maxSharedBytes } = entry;
  const blocks = writeDimensions(GRID, 'grid', grid, native.maxGrid);
  const threads = writeDimensions(BLOCK, 'block', block, native.maxBlock);
  if (threads === 0 || threads > maxThreads) {
    throw invalidArgument('block', `from 1 to ${maxThreads} threads in all for ${name}`, block);
  }
  if (!isSize(sharedMemory) || sharedMemory > maxSharedBytes) {
    const expected = `from 0 to ${maxSharedBytes} bytes for ${name}`;
    throw invalidArgument('sharedMemory', expected, sharedMemory);
  }
  openPacket().words[SHARED_BYTES] = sharedMemory;
  return blocks;
}

/** Returns the product of the sizes. */
function writeDimensions(at: number, subject: string, given: unknown, limits: Triple): number {
  const { words } = openPacket();
  const sizes: unknown[] = Array.isArray(given) ? given : [given];
  let product = 1;
  for (let axis = 0; axis < 3; axis++) {
    const size = axis < Math.max(sizes.length, 1) ? sizes[axis] : 1;
    if (!isSize(size) || size > (limits[axis] as number) || sizes.length > 3) {
      throw invalidArgument(subject, `one to three sizes within [${limits.join(', ')}]`, given);
    }
    words[at + axis] = size;
    product *= size;
  }
  return product;
}
