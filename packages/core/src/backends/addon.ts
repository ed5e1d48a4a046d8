import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { type ErrorCode, messageOf, TensorportError } from '../errors.js';
import { followLimit } from '../host/memory-limit.js';
import { nativeError, throwIfShortage } from '../system-errors.js';

const PLATFORM_FIX = 'Use Linux with glibc, such as Debian, on x64 or arm64.';

/** What `tensorport::Environment` adds to every addon. */
interface Addon {
  useErrorFactory(create: (code: ErrorCode, detail: string) => Error): void;
  /**
   * Has it refuse a larger allocation, where only native code knows the size. Once memory is scarce,
   * the allocator keeps no large block that is freed.
   */
  limitMemory(byteLength: number, isScarce: boolean): void;
}

/**
 * Loads `prebuilds/<platform>-<arch>/<name>.node` from the package whose folder is `packageRoot`,
 * and makes it throw `TensorportError`s. `T` is the addon's surface.
 * @public
 */
export function loadAddon<T>(packageRoot: URL, name: string): T {
  const platform = `${process.platform}-${process.arch}`;
  const path = fileURLToPath(new URL(`prebuilds/${platform}/${name}.node`, packageRoot));
  if (!existsSync(path)) {
    throw new TensorportError(
      'RUNTIME_NOT_FOUND',
      `the ${name} backend has no addon for ${platform}. Tried ${path}.`,
      { fix: `${PLATFORM_FIX} In a checkout, run \`npm run setup\`.` },
    );
  }
  try {
    const addon: T & Addon = createRequire(path)(path);
    addon.useErrorFactory(nativeError);
    followLimit(addon.limitMemory);
    return addon;
  } catch (cause) {
    throwIfShortage(`the ${name} backend's addon cannot be loaded`, cause);
    const [reason, fix] = lacksGlibc()
      ? ['it needs glibc, and this Linux has another C library, as Alpine has musl', PLATFORM_FIX]
      : [messageOf(cause), 'Install the package again, or build it on this system.'];
    throw new TensorportError(
      'RUNTIME_NOT_FOUND',
      `the ${name} backend's addon does not load on this system: ${reason}.`,
      { cause, fix },
    );
  }
}

/** Making a report takes milliseconds, so this waits until an addon has failed. */
function lacksGlibc(): boolean {
  if (process.platform !== 'linux') return false;
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  return header.glibcVersionRuntime === undefined;
}
