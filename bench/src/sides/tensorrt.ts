import { dirname, join } from 'node:path';
import type { Flavour } from '@tensorport/tensorrt';
import { fetchSdk, sdks } from '@tensorport/tooling';

/** The flags that compile a peer against TensorRT's headers, and link it to these files. */
export async function tensorRtFlags(flavour: Flavour, libraries: string[]): Promise<string[]> {
  const includes = [
    join(await fetchSdk(sdks['tensorrt-headers']), flavour),
    join(await fetchSdk(sdks['cuda-runtime']), 'nvidia/cu13/include'),
    join(await fetchSdk(sdks['cuda-crt']), 'include'),
  ];
  return [
    ...includes.flatMap((folder) => ['-isystem', folder]),
    ...libraries.flatMap((library) => [library, `-Wl,-rpath,${dirname(library)}`]),
  ];
}
