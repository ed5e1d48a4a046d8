import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { execa } from 'execa';
import pMap from 'p-map';
import { ToolingError } from '../errors.js';
import { listFiles } from '../list-files.js';
import { runSanitized } from './run.js';
import type { SanitizerName } from './sanitizers.js';

/** A package's tests that reach native code which its conformance suite does not. */
const MORE_TESTS: Readonly<Record<string, readonly string[]>> = {
  pjrt: ['attention', 'dense', 'normalization'],
};

/** Between them, these use all of core's headers, and build no runtime. */
const SHORT_PASS = ['pjrt', 'weights-mmap'];

/** Which part of the workspace to test. */
export interface Selection {
  /** The packages' folders. If it is empty, `short` decides. */
  readonly only: readonly string[];
  readonly short: boolean;
}

/** Builds the addons under `root` with a sanitizer, and throws if a test fails or it reports. */
export async function sanitizeWorkspace(
  root: string,
  sanitizer: SanitizerName,
  { only, short }: Selection,
): Promise<void> {
  const all = (await listFiles(root, ['packages/*/CMakeLists.txt'])).map(dirname);
  const names = only.length > 0 ? only : short ? SHORT_PASS : undefined;
  const packages = names?.map((name) => findPackage(all, name)) ?? all;
  await pMap(packages, (directory) => build(directory, sanitizer), { concurrency: 2 });
  const failures: string[] = [];
  for (const directory of packages) {
    const args = vitestArguments(directory, short);
    const { failed, reports } = await runSanitized(sanitizer, args, directory);
    for (const report of reports) console.error(`${report}\n`);
    if (failed) failures.push(`The tests of ${basename(directory)} failed.`);
    if (reports.length > 0)
      failures.push(`The sanitizer reported faults in ${basename(directory)}.`);
  }
  if (failures.length > 0) throw new ToolingError(failures.join('\n'));
  console.log(
    `The sanitizer found no faults in ${packages.map((path) => basename(path)).join(', ')}.`,
  );
}

function findPackage(all: readonly string[], name: string): string {
  const found = all.find((directory) => basename(directory) === name);
  if (found) return found;
  const names = all.map((directory) => basename(directory)).join(', ');
  throw new ToolingError(`No package with an addon is named ${name}. Choose from ${names}.`);
}

async function build(directory: string, sanitizer: SanitizerName): Promise<void> {
  const args = ['--silent', 'run', 'build:native', `--sanitizer=${sanitizer}`];
  const { failed, all } = await execa('pnpm', args, { cwd: directory, all: true, reject: false });
  if (failed) throw new ToolingError(all);
  console.log(`Built ${basename(directory)} with the ${sanitizer} sanitizer.`);
}

function vitestArguments(directory: string, short: boolean): string[] {
  const manifest = createRequire(join(directory, 'package.json')).resolve('vitest/package.json');
  const files = ['conformance', ...(short ? [] : (MORE_TESTS[basename(directory)] ?? []))];
  return [
    join(dirname(manifest), 'vitest.mjs'),
    'run',
    // A sanitizer can only be in a process from its start.
    '--pool=forks',
    '--testTimeout=600000',
    ...files.map((name) => `test/${name}.test.ts`),
  ];
}
