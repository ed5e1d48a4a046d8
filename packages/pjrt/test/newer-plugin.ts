import { join } from 'node:path';
import { fetchSdk, sdks } from '@tensorport/tooling';

const sdk = sdks['xla-cpu-newer'];

/** The reason for a test on the newer plugin to skip itself, if there is one. */
export const whyNoNewerPlugin =
  process.arch in sdk.archives ? undefined : `${sdk.package} has no build for ${process.arch}`;

/** A build of XLA's CPU plugin with a newer PJRT API than that of our header. */
export const NEWER_PLUGIN = whyNoNewerPlugin
  ? ''
  : join(await fetchSdk(sdk), 'lib/pjrt_c_api_cpu_plugin.so');
