import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { execa } from 'execa';
import pMap from 'p-map';
import { ToolingError } from '../errors.js';
import { listFiles } from '../list-files.js';
import { readManifest } from '../release/manifest.js';
import { runSanitized } from './run.js';
import type { SanitizerName } from './sanitizers.js';

const PRODUCT_TESTS = ['attention', 'conv', 'dense', 'dot', 'window'].map(
  (name) => `products/${name}`,
);

/** A package's tests that reach native code which its conformance suite does not. */
const MORE_TESTS: Readonly<Record<string, readonly string[]>> = {
  cpu: [
    'scheduling',
    'mutations',
    'memory',
    'programs',
    'long-axes',
    ...PRODUCT_TESTS,
    'edge-values',
    'caches',
    'packed',
  ],
  iree: ['neighbours', 'parameters'],
  pjrt: ['attention', 'dense', 'normalization', 'many-devices', 'store'],
  tensorrt: ['damaged-onnx', 'executables'],
  'weights-mmap': ['mappings', 'held-arrays', 'keeping'],
};

/** Between them, these use all of core's headers, and build no runtime. */
const SHORT_PASS = ['cpu', 'pjrt', 'weights-mmap'];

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
  const builds = new Map<string, Promise<boolean>>();
  const check = async (directory: string): Promise<string[]> => {
    console.log(`Building and testing ${basename(directory)} with the ${sanitizer} sanitizer.`);
    for (const needed of addonsOf(directory, all)) {
      if (!builds.has(needed)) builds.set(needed, build(needed, sanitizer));
      if (!(await builds.get(needed))) return [`${basename(needed)} could not be built.`];
    }
    return test(directory, sanitizer, short);
  };
  // A suite's tests take turns, so packages go side by side.
  const failures = (await pMap(packages, check, { concurrency: availableParallelism() })).flat();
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

/** The folders of the addons that a package loads: its own, and those of its dependencies. */
function addonsOf(directory: string, all: readonly string[]): string[] {
  const { dependencies = {} } = readManifest(directory);
  return [directory, ...all.filter((other) => readManifest(other).name in dependencies)];
}

/** Prints why, if it fails. */
async function build(directory: string, sanitizer: SanitizerName): Promise<boolean> {
  const script = ['--silent', 'run', 'build:native', `--sanitizer=${sanitizer}`];
  const result = await execa('pnpm', script, { cwd: directory, all: true, reject: false });
  if (result.failed) console.error(result.message);
  return !result.failed;
}

/** Prints how a package's tests went, and gives what failed. */
async function test(
  directory: string,
  sanitizer: SanitizerName,
  short: boolean,
): Promise<string[]> {
  const name = basename(directory);
  const args = vitestArguments(directory, short);
  const { failed, output, reports } = await runSanitized(sanitizer, args, directory);
  console.log([output, ...reports].join('\n\n'));
  return [
    ...(failed ? [`The tests of ${name} failed.`] : []),
    ...(reports.length > 0 ? [`The sanitizer reported faults in ${name}.`] : []),
  ];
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
