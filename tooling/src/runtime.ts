import { basename, join } from 'node:path';
import { replaceFile } from './replace-file.js';
import { fetchSdk } from './sdk/cache.js';
import { type SdkName, sdks } from './sdk/pins.js';

/** One file in an SDK's folder. */
export interface SdkFile {
  readonly sdk: SdkName;
  readonly path: string;
}

/** Fills the `lib` folder of the runtime package in `directory` with files from the SDK cache. */
export async function buildRuntime(directory: string, files: readonly SdkFile[]): Promise<void> {
  await Promise.all(
    files.map(async ({ sdk, path }) => {
      const source = join(await fetchSdk(sdks[sdk]), path);
      await replaceFile(source, join(directory, 'lib', basename(path)));
    }),
  );
}
