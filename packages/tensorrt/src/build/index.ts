import { dirname, isAbsolute, join } from 'node:path';
import { createClient, TensorportError } from '@tensorport/core';
import {
  abortable,
  inSlices,
  isBytes,
  paced,
  SLICE_BYTES,
  signalOf,
} from '@tensorport/core/backend';
import cuda from '@tensorport/cuda';
import type { Addon, BuildSettings } from '../addon.js';
import { type Library, openLibrary } from '../library.js';
import type { BuildPlanOptions, HostBuffer } from './api.js';
import { NativeHostBuffer } from './host-buffer.js';
import { pathOf, settingsOf } from './settings.js';

const PARSERS = { rtx: 'libtensorrt_onnxparser_rtx.so.1', enterprise: 'libnvonnxparser.so.11' };
const REPORT_MILLISECONDS = 20;

/**
 * Builds a TensorRT plan from an ONNX file or its bytes, off the event loop. TensorRT-RTX needs no
 * GPU for it. Bytes must stay as they are until it settles.
 * @public
 */
export async function buildPlan(
  onnx: string | URL | Uint8Array,
  options: BuildPlanOptions = {},
): Promise<HostBuffer> {
  const signal = signalOf(options);
  const model = isBytes(onnx) ? onnx : pathOf(onnx, 'the model', 'a path, a file URL or bytes');
  const given = settingsOf(options);
  const library = await abortable(openBuilder(options), signal);
  const settings = { ...given, parserPath: parserOf(library) };
  if (typeof model === 'string') {
    return build(library, model, { ...settings, folder: given.folder || dirname(model) }, options);
  }
  const staging = library.addon.createStaging(model.length);
  try {
    await stage(library.addon, staging, model, signal);
    return await build(library, staging, settings, options);
  } finally {
    library.addon.release(staging);
  }
}

async function openBuilder(options: BuildPlanOptions): Promise<Library> {
  const library = await openLibrary(options);
  if (!library.canBuild) {
    throw new TensorportError(
      'UNSUPPORTED',
      `${library.path} is TensorRT's lean runtime, which runs plans but cannot build them.`,
      { fix: 'Install TensorRT-RTX or the whole of TensorRT 11, or build the plan elsewhere.' },
    );
  }
  if (library.flavour === 'rtx') return library;
  if (options.computeCapabilities?.length) {
    throw new TensorportError(
      'UNSUPPORTED',
      'TensorRT 11 builds only for the GPU that it runs on.',
      {
        fix: "Leave out computeCapabilities, or pass flavour: 'rtx'.",
      },
    );
  }
  // With no GPU, TensorRT 11 returns bad pointers where the driver gives an error.
  await (await createClient(cuda, { devices: [0] })).dispose();
  return library;
}

/** The parser beside the library, which is of the same version. */
function parserOf({ path, flavour }: Library): string {
  return isAbsolute(path) ? join(dirname(path), PARSERS[flavour]) : PARSERS[flavour];
}

function stage(
  addon: Addon,
  staging: number,
  bytes: Uint8Array,
  signal: AbortSignal | undefined,
): Promise<void> {
  const { length } = bytes;
  const write = (start: number, end: number): void => {
    if (bytes.length < length) {
      throw new TensorportError(
        'INVALID_ARGUMENT',
        "the model's bytes went away as they were read.",
      );
    }
    addon.writeStaging(staging, start, bytes.subarray(start, end));
  };
  return paced(inSlices(length, SLICE_BYTES, write), signal);
}

async function build(
  { addon, handle }: Library,
  model: string | number,
  settings: BuildSettings,
  { signal, onProgress, onLog }: BuildPlanOptions,
): Promise<HostBuffer> {
  signal?.throwIfAborted();
  const watch = addon.createWatch();
  const report = (): void => {
    for (const event of addon.takeBuildEvents(watch)) {
      if (signal?.aborted) return;
      void ('phase' in event ? notify(onProgress, event) : notify(onLog, event));
    }
  };
  const timer = onProgress || onLog ? setInterval(report, REPORT_MILLISECONDS) : undefined;
  try {
    const building = addon
      .buildPlan(handle, watch, model, settings)
      .then((plan) => new NativeHostBuffer(addon, plan))
      .finally(() => timer && !signal?.aborted && report());
    return await abortable(building, signal);
  } finally {
    clearInterval(timer);
    addon.release(watch);
  }
}

/** A callback only watches, so neither a throw nor a rejection of its own fails the build. */
async function notify<T>(callback: ((event: T) => void) | undefined, event: T): Promise<void> {
  try {
    await callback?.(event);
  } catch {}
}
