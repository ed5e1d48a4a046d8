import { execFile } from 'node:child_process';
import { cp, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join, relative } from 'node:path';
import { promisify } from 'node:util';
import { cachedFolder, fetchSdk, sdks } from '@tensorport/tooling';

const require = createRequire(import.meta.url);
const run = promisify(execFile);
const native = join(import.meta.dirname, '../native');
const libraryName = 'libcuda-double.so';

// The device's thread never ends, so the library stays loaded. Its calls to itself never reach a
// real driver in the same process. Fortified longjmp refuses to change stacks.
const libraryFlags = [
  ...['-std=c++20', '-O2', '-shared', '-fPIC', '-pthread', '-U_FORTIFY_SOURCE'],
  ...['-fno-semantic-interposition'],
  `-Wl,-z,nodelete,-Bsymbolic-functions,-soname,${libraryName}`,
];

/** The files of a built double. */
export interface Build {
  /** The stand-in for libcuda. */
  readonly library: string;
  /** The addon that controls it. */
  readonly binding: string;
  /** Where it looks for the sources of kernels, and keeps what it compiles from them. */
  readonly kernels: string;
  /** Compile and link a program against cuda.h, cuda_double.h and the double. They go last. */
  readonly compilerFlags: readonly string[];
}

/** Builds the double into the SDK cache, unless these sources are already built there. */
export async function buildDouble(): Promise<Build> {
  const headers = join(await fetchSdk(sdks['cuda-runtime']), 'nvidia/cu13/include');
  const sources = await readSources();
  // The folder also keeps the sources that this file generates.
  const generator = await readFile(join(import.meta.dirname, '../src/kernels.ts'), 'utf8');
  const folder = await cachedFolder({
    name: 'cuda-double',
    key: [[...sources], generator, sdks['cuda-runtime'], libraryFlags],
    async make(target, scratch) {
      await cp(native, join(target, 'include'), { recursive: true });
      await mkdir(join(target, 'kernels'));
      await compileLibrary([...sources.keys()], headers, target, scratch);
      await compileBinding(headers, target);
    },
  });
  const library = join(folder, libraryName);
  return {
    library,
    binding: join(folder, 'binding.node'),
    kernels: join(folder, 'kernels'),
    compilerFlags: [
      ...['-isystem', headers, '-iquote', join(folder, 'include')],
      ...[library, `-Wl,-rpath,${folder}`],
    ],
  };
}

async function readSources(): Promise<Map<string, string>> {
  const entries = await readdir(native, { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map((e) => join(e.parentPath, e.name));
  const read = async (path: string) =>
    [relative(native, path), await readFile(path, 'utf8')] as const;
  return new Map(await Promise.all(paths.sort().map(read)));
}

/** One translation unit parses the standard headers once, which is most of the time to build. */
async function compileLibrary(
  files: readonly string[],
  headers: string,
  target: string,
  scratch: string,
): Promise<void> {
  const unit = join(scratch, 'double.cc');
  const includes = files.filter((file) => file.endsWith('.cc')).map((file) => `#include "${file}"`);
  await writeFile(unit, includes.join('\n'));
  await writeFile(join(scratch, 'error_names.inc'), await listErrors(headers));
  await run('g++', [
    ...libraryFlags,
    ...['-isystem', headers, '-iquote', join(target, 'include'), '-iquote', scratch],
    ...[unit, '-o', join(target, libraryName), '-ldl'],
  ]);
}

async function listErrors(headers: string): Promise<string> {
  const header = await readFile(join(headers, 'cuda.h'), 'utf8');
  const names = header.match(/(?<=^ +)CUDA_(SUCCESS|ERROR_\w+)(?= +=)/gm) ?? [];
  return names.map((name) => `ERROR_NAMED(${name})\n`).join('');
}

async function compileBinding(headers: string, target: string): Promise<void> {
  const nodeApi: { include_dir: string } = require('node-api-headers');
  await run('gcc', [
    ...['-shared', '-fPIC', '-isystem', headers, '-isystem', nodeApi.include_dir],
    ...[join(target, 'include/binding.c'), join(target, libraryName), '-Wl,-rpath,$ORIGIN'],
    ...['-o', join(target, 'binding.node')],
  ]);
}
