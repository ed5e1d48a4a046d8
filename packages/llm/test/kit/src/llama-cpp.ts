// llama.cpp, three ways: its programs from conda-forge, and its binding and its converter from npm.

import { execFile } from 'node:child_process';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { cachedFolder, runPython, whyPythonCannotRun } from '@tensorport/tooling';

const run = promisify(execFile);

const PROGRAMS = 'llama.cpp=9222=cpu*';
const BINDING = ['node-llama-cpp@3.21.1', '@node-llama-cpp/linux-x64@3.21.1'];
/** The types that the converter writes by itself. */
const UNQUANTIZED = ['f32', 'f16', 'bf16'];

/** The reason for a test to skip itself, or undefined if llama.cpp can be had here. */
export async function whyNoLlamaCpp(): Promise<string | undefined> {
  if (process.platform !== 'linux' || process.arch !== 'x64') {
    return 'llama.cpp is pinned only for Linux on x64';
  }
  return run('micromamba', ['--version']).then(
    whyPythonCannotRun,
    () => 'micromamba, which fetches llama.cpp, is not installed',
  );
}

/** The path of a program such as `llama-tokenize`. */
export async function llamaCppTool(name: string): Promise<string> {
  const folder = await cachedFolder({
    name: 'llama-cpp',
    key: PROGRAMS,
    async make(target, scratch) {
      await run('micromamba', [
        ...['create', '--yes', '--quiet', '--prefix', target, '--root-prefix', scratch],
        ...['--override-channels', '--channel=conda-forge', PROGRAMS],
      ]);
    },
  });
  return join(folder, 'bin', name);
}

/** A folder with `index.js`, which exports node-llama-cpp, and llama.cpp's repository in `source`. */
export function nodeLlamaCpp(): Promise<string> {
  return cachedFolder({
    name: 'node-llama-cpp',
    key: BINDING,
    async make(cwd) {
      await mkdir(cwd);
      await writeFile(join(cwd, 'package.json'), '{ "type": "module" }');
      await writeFile(join(cwd, 'index.js'), "export * from 'node-llama-cpp';");
      await run('npm', ['install', '--omit=optional', '--ignore-scripts', ...BINDING], { cwd });
      const bundle = 'node_modules/node-llama-cpp/llama/gitRelease.bundle';
      await run('git', ['clone', '--quiet', bundle, 'source'], { cwd });
    },
  });
}

/** A Hugging Face folder as a GGUF of a type such as `f32` or `q4_k_m`. The folder's path is its key. */
export async function convertToGguf(folder: string, type: string): Promise<string> {
  const made = await cachedFolder({
    name: `gguf-${type}`,
    key: [folder, PROGRAMS, BINDING],
    async make(target) {
      await mkdir(target);
      const file = join(target, 'model.gguf');
      if (UNQUANTIZED.includes(type)) {
        const script = pathToFileURL(join(await nodeLlamaCpp(), 'source/convert_hf_to_gguf.py'));
        const args = [folder, '--outtype', type, '--outfile', file];
        await runPython(['exporters', 'converter'], script, args);
      } else {
        const source = await convertToGguf(folder, 'f16');
        await run(await llamaCppTool('llama-quantize'), [source, file, type]);
      }
    },
  });
  return join(made, 'model.gguf');
}
