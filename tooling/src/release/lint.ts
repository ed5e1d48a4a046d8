import { basename } from 'node:path';
import { execa } from 'execa';
import pMap from 'p-map';
import { ToolingError } from '../errors.js';

const LINTERS = [
  ['publint', 'run', '--strict'],
  ['attw', '--no-definitely-typed'],
] as const;

/** Runs publint and are-the-types-wrong on each tarball, and throws with all that they report. */
export async function lintTarballs(tarballs: readonly string[]): Promise<void> {
  const checks = tarballs.flatMap((tarball) =>
    LINTERS
      // A platform's runtime has no types, and is slow to unpack.
      .filter(([linter]) => linter !== 'attw' || !basename(tarball).includes('-linux-'))
      .map(([linter, ...args]) => ({ linter, args: [...args, tarball] })),
  );
  const options = { preferLocal: true, localDir: import.meta.dirname, reject: false };
  const results = await pMap(checks, ({ linter, args }) => execa(linter, args, options), {
    concurrency: 2,
  });
  const failures = results.flatMap(({ failed, message }) => (failed ? [message] : []));
  if (failures.length > 0) throw new ToolingError(failures.join('\n\n'));
}
