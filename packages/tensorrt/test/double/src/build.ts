import { execFile } from 'node:child_process';
import { mkdir, readdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Double } from '@tensorport/cuda-double';
import { cachedFolder, fetchSdk, sdks } from '@tensorport/tooling';
import { FLAVOURS, type Flavour } from './flavours.js';
import { generateStubs } from './stubs.js';

const require = createRequire(import.meta.url);
const run = promisify(execFile);
const native = join(import.meta.dirname, '../native');

// The driver's double calls back from a thread that never ends, so the library stays loaded.
const libraryFlags = [
  ...['-std=c++20', '-O2', '-shared', '-fPIC', '-pthread', '-fvisibility=hidden'],
  ...['-Wno-deprecated-declarations', '-Wl,-z,nodelete,-z,defs,-Bsymbolic'],
];

/** The files of a built double. */
export interface Build {
  /** The stand-in for TensorRT's library. That for its ONNX parser lies beside it. */
  readonly library: string;
  /** The addon that reads its counts. */
  readonly binding: string;
  /** Compile and link a program against TensorRT's headers and both doubles. They go last. */
  readonly compilerFlags: readonly string[];
}

/** Builds the double into the SDK cache, unless these sources are already built there. */
export async function buildDouble(cuda: Double, flavour: Flavour, version: number): Promise<Build> {
  const headers = join(await fetchSdk(sdks['tensorrt-headers']), flavour);
  const crt = join(await fetchSdk(sdks['cuda-crt']), 'include');
  const flags = ['-isystem', headers, '-isystem', crt, ...cuda.compilerFlags];
  const core = await buildCore(flavour, await generateStubs(headers), flags);
  const names = FLAVOURS[flavour];
  const nodeApi: { include_dir: string } = require('node-api-headers');
  const folder = await cachedFolder({
    name: `tensorrt-double-${version}`,
    key: [core, names],
    async make(target) {
      const link = (source: string, output: string, ...options: string[]) =>
        run('gcc', [
          ...['-shared', '-fPIC', ...options, join(native, source)],
          ...['-Wl,--no-as-needed', core, '-o', join(target, output)],
        ]);
      await mkdir(target);
      await link('version.c', names.library, `-DVERSION=${version}`);
      await link('binding.c', 'binding.node', '-isystem', nodeApi.include_dir);
      await symlink(names.library, join(target, names.parser));
    },
  });
  return {
    library: join(folder, names.library),
    binding: join(folder, 'binding.node'),
    compilerFlags: [core, ...flags],
  };
}

/** One translation unit parses NVIDIA's headers once, which is most of the time to build. */
async function buildCore(flavour: Flavour, stubs: string, flags: string[]): Promise<string> {
  const paths = (await readdir(native)).sort().map((file) => join(native, file));
  const sources = await Promise.all(paths.map((path) => readFile(path, 'utf8')));
  const name = 'libtensorrt-double.so';
  const folder = await cachedFolder({
    name: `tensorrt-double-${flavour}`,
    key: [sources, stubs, libraryFlags, flags],
    async make(target, scratch) {
      const unit = join(scratch, 'double.cc');
      const includes = paths.filter((path) => path.endsWith('.cc')).map((p) => `#include "${p}"\n`);
      await mkdir(target);
      await writeFile(unit, includes.join(''));
      await writeFile(join(scratch, 'stubs.inc'), stubs);
      await run('g++', [
        ...libraryFlags,
        '-iquote',
        scratch,
        unit,
        '-o',
        join(target, name),
        ...flags,
      ]);
    },
  });
  return join(folder, name);
}
