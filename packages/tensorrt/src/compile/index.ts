import { dirname, isAbsolute, join } from 'node:path';
import { TensorportError } from '@tensorport/core';
import { abortable, isBytes, pathOf, Queue, signalOf } from '@tensorport/core/backend';
import { openGpus } from '@tensorport/cuda/backend';
import type { BuildSettings } from '../addon.js';
import type { BuildPlanOptions, HostBuffer } from '../api.js';
import { type Library, openLibrary } from '../library.js';
import { NativeHostBuffer } from './host-buffer.js';
import { type OpenModel, openModel } from './model.js';
import { settingsOf } from './settings.js';

const PARSERS = { rtx: 'libtensorrt_onnxparser_rtx.so.1', enterprise: 'libnvonnxparser.so.11' };
const REPORT_MILLISECONDS = 20;

/** A build that waits here holds no copy of its model yet. */
const builds = { rtx: new Queue(1), enterprise: new Queue(1) };

type Watchers = Pick<BuildPlanOptions, 'signal' | 'onProgress' | 'onLog'>;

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
  const request = { ...options, signal };
  const model = isBytes(onnx) ? onnx : pathOf(onnx, 'the model', 'a path, a file URL or bytes');
  const settings = settingsOf(request);
  const { externalData = typeof model === 'string' ? dirname(model) : undefined } = request;
  const origin =
    externalData === undefined ? undefined : { folder: pathOf(externalData, 'externalData') };
  const library = await abortable(openBuilder(request), signal);
  const building = builds[library.flavour].run(signal, async () => {
    using opened = await openModel(library.addon, model, origin, signal);
    return await build(library, opened, settings, request);
  });
  return abortable(building, signal);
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
  await (await openGpus({ devices: [0] })).dispose();
  return library;
}

/** The parser beside the library, which is of the same version. */
function parserOf({ path, flavour }: Library): string {
  return isAbsolute(path) ? join(dirname(path), PARSERS[flavour]) : PARSERS[flavour];
}

/** Like `buildPlan`, for a library that can build here. */
export async function build(
  library: Library,
  model: OpenModel,
  given: BuildSettings,
  { signal, onProgress, onLog }: Watchers,
): Promise<NativeHostBuffer> {
  const { addon, handle } = library;
  const settings = { ...given, parserPath: parserOf(library), external: model.external?.copy };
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
      .buildPlan(handle, watch, model.handle, settings)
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
