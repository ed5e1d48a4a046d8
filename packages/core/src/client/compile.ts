import { channel } from 'node:diagnostics_channel';
import type { CompileOptions, Executable, LoadExecutableOptions, Program } from '../api.js';
import { paced, SLICE_BYTES, type Steps } from '../async/steps.js';
import type { CompilerDriver, DriverExecutable, DriverTensor } from '../driver.js';
import { invalidArgument, TensorportError } from '../errors.js';
import { allocateBytes, bytesOf, checkNotTransferred, isBytes } from '../host/arrays.js';
import { backingOf } from '../host/backing.js';
import { CompileCache, cacheKey } from '../saved/cache.js';
import { seal, unseal } from '../saved/envelope.js';
import { isSize, sameShape } from '../shape.js';
import type { Place } from './device.js';
import { DeviceExecutable } from './executable.js';
import { checkPlace, holdAt } from './inputs.js';
import { LoadedProgram } from './loaded-program.js';
import type { Storage } from './storage.js';
import { DeviceTensor } from './tensor.js';

const compiles = channel('tensorport:compile');

/** No backend hands work to another, so the caller has to choose one that takes the format. */
const FORMAT_FIXES = new Map([
  ['stablehlo', "Name a backend that takes it: createClient('pjrt') or createClient('iree')."],
  ['steps', "Name the backend that takes it: createClient('cpu')."],
]);

type Settings = Omit<CompileOptions, 'constants' | 'cache'>;
type Build<T> = (
  input: T,
  constants: readonly DriverTensor<unknown>[],
) => Promise<DriverExecutable<unknown>>;

export function compile(
  home: Place,
  given: Program,
  options: CompileOptions = {},
): Promise<Executable> {
  const compiler = compilerOf(home);
  const checked = checkProgram(given, compiler);
  const { constants: _, cache: wantsCache = true, ...settings } = options;
  checkSettings(settings);
  if (settings.donatable) settings.donatable = [...settings.donatable];
  const isCached = wantsCache && compiler.cachedFormats.includes(checked.format);
  const cache = isCached ? CompileCache.fromEnvironment() : undefined;

  return buildQueued(home, options, copyProgram(checked), async (copy, constants) => {
    const { driver } = home.connection;
    const { signal } = settings;
    const start = performance.now();
    using snapshot = await compiler.snapshot?.(copy, signal);
    const program = snapshot ?? copy;
    const report = (cached: boolean): void => {
      const milliseconds = performance.now() - start;
      compiles.publish({ backend: driver.backend, format: program.format, cached, milliseconds });
    };

    const entry = cache?.entry(await cacheKey(driver, program, constants, settings));
    const loaded = await entry?.load(async (saved) =>
      compiler.load(await unseal(driver, saved, signal), constants),
    );
    if (!loaded) signal?.throwIfAborted();
    const executable = loaded ?? (await compiler.compile(program, constants, settings));
    if (!loaded) await entry?.store(() => seal(driver, executable, undefined));
    report(loaded !== undefined);
    return executable;
  });
}

export function loadExecutable(
  home: Place,
  serialized: Uint8Array,
  options: LoadExecutableOptions = {},
): Promise<Executable> {
  const compiler = compilerOf(home);
  if (!isBytes(serialized)) throw invalidArgument('the executable', 'a Uint8Array', serialized);
  // The bytes that pass the checksum must be the ones that reach the runtime.
  return buildQueued(home, options, copyOf(bytesOf(serialized)), async (saved, constants) =>
    compiler.load(await unseal(home.connection.driver, saved, options.signal), constants),
  );
}

async function buildQueued<T>(
  home: Place,
  options: LoadExecutableOptions,
  copy: Steps<T>,
  build: Build<T>,
): Promise<Executable> {
  const constants = holdConstants(home, options.constants ?? []);
  try {
    const { signal } = options;
    // A driver keeps these, so unlike storage they must not lead back to the client.
    const bound = constants.map(({ dtype, shape, allocation }) => ({ dtype, shape, allocation }));
    const input = await paced(copy, signal);
    return await home.connection.compiles.run(signal, async () => {
      const executable = await build(input, bound);
      const plan = home.description.hasHostMemory ? await executable.planMemory?.() : undefined;
      return new DeviceExecutable(new LoadedProgram(home, executable, constants, plan));
    });
  } finally {
    for (const constant of constants) constant.release();
  }
}

function compilerOf({ connection: { driver } }: Place): CompilerDriver<unknown> {
  if (driver.compiler) return driver.compiler;
  throw new TensorportError('UNSUPPORTED', `the ${driver.backend} client runs no programs.`);
}

function checkProgram(program: Program, { formats }: CompilerDriver<unknown>): Program {
  if (typeof program !== 'object' || typeof program?.format !== 'string') {
    throw invalidArgument('the program', 'an object with a format and a source', program);
  }
  const { format, source } = program;
  if (!formats.includes(format)) {
    throw new TensorportError(
      'UNSUPPORTED',
      `the program's format must be one of ${formats.join(', ')}, but is ${JSON.stringify(format)}.`,
      { fix: FORMAT_FIXES.get(format) },
    );
  }
  if (typeof source === 'string' || isBytes(source)) return { ...program, format, source };
  throw invalidArgument("the program's source", 'a string or a Uint8Array', source);
}

function* copyProgram(program: Program): Steps<Program> {
  if (typeof program.source === 'string') return program;
  return { ...program, source: yield* copyOf(bytesOf(program.source)) };
}

/** Bytes that the caller can no longer change. The first step is enough for most programs. */
function* copyOf(bytes: Uint8Array): Steps<Uint8Array> {
  const { length } = bytes;
  const copy = allocateBytes(length);
  for (let start = 0; start < length; start += SLICE_BYTES) {
    if (start > 0) yield;
    checkNotTransferred(bytes, length);
    copy.set(bytes.subarray(start, start + SLICE_BYTES), start);
  }
  backingOf(bytes)?.check();
  return copy;
}

function checkSettings({ entryPoint, donatable }: Settings): void {
  if (entryPoint !== undefined && typeof entryPoint !== 'string') {
    throw invalidArgument('entryPoint', 'a string', entryPoint);
  }
  if (donatable !== undefined && !isPositions(donatable)) {
    throw invalidArgument('donatable', 'an array of input positions', donatable);
  }
}

/** Unlike `every`, this sees the holes in an array. */
function isPositions(value: unknown): boolean {
  return Array.isArray(value) && value.findIndex((position) => !isSize(position)) < 0;
}

function holdConstants(home: Place, constants: unknown): Storage[] {
  if (!Array.isArray(constants)) {
    throw invalidArgument('constants', 'an array of tensors', constants);
  }
  let place: Place | undefined;
  const checked = Array.from(constants, (constant, index) => {
    const name = `constants[${index}]`;
    const { storage, shape } = DeviceTensor.view(constant, name);
    place = checkPlace(storage.place, place, home, name);
    storage.backing?.check();
    if (sameShape(shape, storage.shape)) return storage;
    throw new TensorportError('INVALID_ARGUMENT', `${name} must be dense, but has padding.`, {
      fix: 'Copy it with toBuffer() and toTensor().',
    });
  });
  return checked.map((storage) => holdAt(place ?? home, storage));
}
