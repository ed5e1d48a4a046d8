import { join } from 'node:path';
import type { SdkFile } from '../runtime.js';
import { fetchSdk } from '../sdk/cache.js';
import { sdks } from '../sdk/pins.js';
import type { WorkspacePackage } from './manifest.js';

const HIGHWAY: SdkFile = { sdk: 'highway', path: 'LICENSE' };
const GGML: SdkFile = { sdk: 'ggml', path: 'LICENSE' };

/** The licences of the SDKs' code and tables that are built into each package. */
const COMPILED_IN: Readonly<Record<string, Readonly<Record<string, SdkFile>>>> = {
  '@tensorport/cpu': { highway: HIGHWAY, ggml: GGML },
  '@tensorport/llm': { ggml: GGML },
  '@tensorport/pjrt': { xla: { sdk: 'xla-ffi', path: 'LICENSE.txt' }, highway: HIGHWAY },
  '@tensorport/iree': {
    iree: { sdk: 'iree', path: 'LICENSE' },
    flatcc: { sdk: 'iree', path: 'third_party/flatcc/LICENSE' },
    'flatcc-notice': { sdk: 'iree', path: 'third_party/flatcc/NOTICE' },
    'vulkan-headers': { sdk: 'iree', path: 'third_party/vulkan_headers/LICENSE.md' },
  },
};

/** The licences of others that a package must carry, by their paths in its tarball. */
export async function thirdPartyLicenses({
  directory,
  manifest,
}: WorkspacePackage): Promise<Record<string, string>> {
  const licenses: Record<string, string> = {};
  if (manifest.files?.includes('prebuilds')) {
    const license = join(directory, 'node_modules/node-addon-api/LICENSE.md');
    licenses['licenses/node-addon-api.txt'] = license;
  }
  for (const [name, { sdk, path }] of Object.entries(COMPILED_IN[manifest.name] ?? {})) {
    licenses[`licenses/${name}.txt`] = join(await fetchSdk(sdks[sdk]), path);
  }
  return licenses;
}
