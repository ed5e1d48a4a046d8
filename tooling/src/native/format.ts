import { join } from 'node:path';
import { listFiles } from '../list-files.js';
import { runTool } from '../run-tool.js';
import { fetchSdk } from '../sdk/cache.js';
import { sdks } from '../sdk/pins.js';

/** Formats every C++ file under `root`. With `check`, throws instead if one would change. */
export async function formatCpp(root: string, { check }: { check: boolean }): Promise<void> {
  const files = await listFiles(root, ['**/*.h', '**/*.cc']);
  if (files.length === 0) {
    return;
  }
  const clangFormat = join(await fetchSdk(sdks['clang-format']), 'bin', 'clang-format');
  const mode = check ? ['--dry-run', '--Werror'] : ['-i'];
  await runTool(
    [clangFormat, ...mode, ...files],
    check ? 'Some C++ is not formatted. Run `pnpm format`.' : 'clang-format failed.',
  );
}
