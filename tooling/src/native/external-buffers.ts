import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { requireTools } from '../prerequisites.js';
import { runTool } from '../run-tool.js';
import { cachedFolder } from '../sdk/cached-folder.js';

const SOURCE = join(import.meta.dirname, '../../native/no_external_buffers.cc');
const LIBRARY = 'no-external-buffers.so';
const FLAGS = ['-std=c++20', '-O2', '-shared', '-fPIC', '-Wl,--as-needed'];

/** The variables under which a new process of Node refuses external buffers, as Electron does. */
export async function withoutExternalBuffers(): Promise<NodeJS.ProcessEnv> {
  const folder = await cachedFolder({
    name: 'no-external-buffers',
    key: [await readFile(SOURCE, 'utf8'), FLAGS, process.arch],
    async make(target) {
      const { compiler } = await requireTools(['compiler']);
      await mkdir(target);
      await runTool(
        [...compiler, ...FLAGS, SOURCE, '-o', join(target, LIBRARY)],
        `${SOURCE} does not compile.`,
      );
    },
  });
  return { LD_AUDIT: join(folder, LIBRARY) };
}
