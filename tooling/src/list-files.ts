import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';

/** Lists the files under `root` that match a glob and that git does not ignore, as absolute paths. */
export async function listFiles(root: string, globs: readonly string[]): Promise<string[]> {
  const pathspecs = globs.map((glob) => `:(glob)${glob}`);
  const { stdout } = await execa(
    'git',
    ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', ...pathspecs],
    { cwd: root },
  );
  const paths = stdout.split('\0').filter((path) => path !== '');
  // git still lists a deleted file until the deletion is staged.
  return paths.map((path) => join(root, path)).filter((path) => existsSync(path));
}
