import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';

export const sandbox = mkdtempSync(join(tmpdir(), 'tensorport-demo-'));
afterAll(() => rmSync(sandbox, { recursive: true }));

/** Writes a file in the sandbox, and gives its path. */
export function write(name, contents) {
  const path = join(sandbox, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents);
  return path;
}

/** Runs the built command in the sandbox. */
export function demo(args, env = {}) {
  return spawnSync(process.execPath, [join(import.meta.dirname, '../dist/main.js'), ...args], {
    cwd: sandbox,
    env: { ...process.env, ...env },
    encoding: 'utf8',
    timeout: 170_000,
  });
}
