import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa, execaSync, type Result } from 'execa';
import { onTestFinished } from 'vitest';
import which from 'which';

/** File contents by relative path. */
export type Files = Record<string, string>;

/** Writes files under `root`, and makes those that start with `#!` executable. */
export function writeFiles(root: string, files: Files): void {
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), contents, { mode: contents.startsWith('#!') ? 0o755 : 0o644 });
  }
}

function createEmptyFolder(prefix: string): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), prefix)));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Makes a folder that lasts until the test ends. Its name has a space, as a user's path may. */
export function createFolder(files: Files = {}): string {
  const folder = createEmptyFolder('tensorport test-');
  writeFiles(folder, files);
  return folder;
}

/** Makes a git repository that lasts until the test ends. */
export function createRepository(files: Files): string {
  const folder = createFolder(files);
  execaSync('git', ['init', '--quiet'], { cwd: folder });
  return folder;
}

/** Makes a folder to use as the PATH, on which only the given programs are found. */
export function createPath(programs: readonly string[]): string {
  // make cannot call itself through a path that has a space.
  const folder = createEmptyFolder('tensorport-path-');
  for (const program of programs) {
    symlinkSync(which.sync(program), join(folder, program));
  }
  return folder;
}

/** Runs the built `tensorport-tooling` command, whether or not it succeeds. */
export function runTooling(
  args: readonly string[],
  options: { cwd?: string; env?: Record<string, string> } = {},
): Promise<Result<{ reject: false }>> {
  const bin = join(import.meta.dirname, '../bin/tensorport-tooling.js');
  return execa(process.execPath, [bin, ...args], { ...options, reject: false });
}
