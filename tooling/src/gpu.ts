import { cp } from 'node:fs/promises';
import { delimiter } from 'node:path';
import { execa } from 'execa';
import { fetchSdk } from './sdk/cache.js';
import { cachedFolder } from './sdk/cached-folder.js';
import { sdks } from './sdk/pins.js';

/** The reason for a test that needs an NVIDIA GPU to skip itself, or undefined if there is one. */
export async function whyNoGpu(): Promise<string | undefined> {
  const { stdout, code } = await execa('nvidia-smi', ['--list-gpus'], { reject: false });
  if (code === 'ENOENT') return 'there is no NVIDIA GPU: nvidia-smi is not installed';
  return /^GPU \d/m.test(stdout) ? undefined : 'there is no NVIDIA GPU: nvidia-smi lists none';
}

/** Fetches XLA's CUDA plugin and all that it needs to run a model, and gives their PYTHONPATH. */
export async function fetchXlaCuda(): Promise<string> {
  const libraries = ['cuda-runtime', 'cuda-nvrtc', 'nvjitlink', 'cublas', 'cudnn', 'nccl'] as const;
  const folders = await Promise.all([
    fetchSdk(sdks['xla-cuda']),
    fetchCompiler(),
    ...libraries.map((name) => fetchSdk(sdks[name])),
  ]);
  return folders.join(delimiter);
}

/** XLA looks for ptxas and libdevice under one folder, and they come in two wheels. */
function fetchCompiler(): Promise<string> {
  const parts = [sdks['cuda-nvcc'], sdks.nvvm];
  return cachedFolder({
    name: 'cuda-compiler',
    key: parts,
    async make(target) {
      for (const part of parts) await cp(await fetchSdk(part), target, { recursive: true });
    },
  });
}
