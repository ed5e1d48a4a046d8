import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa, type Result } from 'execa';
import { expect, test } from 'vitest';
import { createFolder, type Files } from './sandbox.js';

/** Stands in for pnpm. It prints its arguments, and fails the command that FAIL names. */
function pnpm(version: string): string {
  return `#!/bin/sh
    if [ "$1" = --version ]; then echo ${version}; else echo "pnpm ${version} $*"; fi
    [ "$1" != "$FAIL" ] || exit 9`;
}

/** Runs a program through the bootstrap, with nothing but `programs` on the PATH. */
function bootstrap(
  programs: Files,
  args: readonly string[],
  env: Record<string, string> = {},
): Promise<Result<{ reject: false }>> {
  const root = createFolder({
    'package.json': JSON.stringify({ type: 'module', packageManager: 'pnpm@1.2.3' }),
    'tooling/bootstrap.js': readFileSync(join(import.meta.dirname, '../bootstrap.js'), 'utf8'),
    'main.js': `console.log(JSON.stringify([process.cwd(), ...process.argv.slice(2)]));
      process.exitCode = 3;`,
  });
  return execa(process.execPath, ['tooling/bootstrap.js', 'node', 'main.js', ...args], {
    cwd: root,
    env: { PATH: createFolder(programs), ...env },
    extendEnv: false,
    reject: false,
  });
}

test("a program gets the caller's folder, its arguments, stdout and the exit code", async () => {
  const folder = createFolder();
  const args = ['two words', '$HOME', '"', '', '--', '--model'];

  const result = await bootstrap({ pnpm: pnpm('1.2.3') }, args, { INIT_CWD: folder });

  expect(JSON.parse(result.stdout)).toEqual([folder, ...args]);
  expect(result.exitCode).toBe(3);
  expect(result.stderr).toMatch(/install --frozen-lockfile.*\n.*run build/);
});

test('the separator that pnpm passes on is dropped', async () => {
  const { stdout } = await bootstrap({ pnpm: pnpm('1.2.3') }, ['--', '--model'], {
    npm_config_user_agent: 'pnpm/1.2.3',
  });

  expect(JSON.parse(stdout).slice(1)).toEqual(['--model']);
});

test.each([
  ['absent', {}],
  ['another version', { pnpm: pnpm('0.9.0') }],
])('npm provides the pinned pnpm when the installed one is %s', async (_, installed) => {
  const pinned = join(createFolder({ pnpm: pnpm('1.2.3') }), 'pnpm');
  const npm = `#!/bin/sh\ncase "$*" in *--package=pnpm@1.2.3*) echo "${pinned}";; esac`;

  const { stderr } = await bootstrap({ ...installed, npm }, []);

  expect(stderr).toMatch(/^pnpm 1\.2\.3 install.*\npnpm 1\.2\.3 run build$/);
});

test('a failed set-up stops with its own exit code', async () => {
  const result = await bootstrap({ pnpm: pnpm('1.2.3') }, [], { FAIL: 'install' });

  expect(result).toMatchObject({ exitCode: 9, stdout: '' });
  expect(result.stderr).not.toContain('run build');
});
