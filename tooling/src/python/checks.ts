import { devNull } from 'node:os';
import { join, relative, sep } from 'node:path';
import { listFiles } from '../list-files.js';
import { runTool } from '../run-tool.js';
import { fetchSdk } from '../sdk/cache.js';
import { sdks } from '../sdk/pins.js';
import { preparePython } from './environment.js';
import { environments } from './pins.js';

const PYTHON_FILES = ['**/*.py'];

/** Formats every Python file under `root`. With `check`, throws instead if one would change. */
export async function formatPython(root: string, { check }: { check: boolean }): Promise<void> {
  if (check) {
    await ruff(root, ['format', '--check'], 'Some Python is not formatted. Run `pnpm format`.');
  } else {
    await ruff(root, ['check', '--select=I', '--fix-only'], 'ruff could not sort the imports.');
    await ruff(root, ['format'], 'ruff could not format the Python.');
  }
}

/** Lints every Python file under `root`. */
export function lintPython(root: string): Promise<void> {
  return ruff(root, ['check'], 'ruff found problems in the Python.');
}

/** Checks the types of the Python outside `test` folders, against the environments' packages. */
export async function typeCheckPython(root: string): Promise<void> {
  const isTest = (file: string): boolean => relative(root, file).split(sep).includes('test');
  const files = (await listFiles(root, PYTHON_FILES)).filter((file) => !isTest(file));
  if (files.length === 0) {
    return;
  }
  // PyTorch's is a download of gigabytes, so mypy.ini has its packages count as untyped.
  const { exporters: _, ...typed } = environments;
  const { file, args, env } = await preparePython(typed);
  // Some of the pinned packages have stubs without annotations.
  const options = ['--strict', '--allow-untyped-calls', `--cache-dir=${devNull}`];
  await runTool(
    [file, ...args, '-m', 'mypy', ...options, ...files],
    'mypy found problems in the Python.',
    { cwd: root, env },
  );
}

async function ruff(root: string, args: readonly string[], failure: string): Promise<void> {
  const files = await listFiles(root, PYTHON_FILES);
  if (files.length === 0) {
    return;
  }
  const program = join(await fetchSdk(sdks.ruff), 'bin', 'ruff');
  await runTool([program, ...args, '--no-cache', ...files], failure, { cwd: root });
}
