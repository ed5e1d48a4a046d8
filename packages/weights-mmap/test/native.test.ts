import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { afterEach, beforeEach, expect, test } from 'vitest';

const execute = promisify(execFile);
const root = fileURLToPath(new URL('..', import.meta.url));
const mingw = 'x86_64-w64-mingw32-g++-posix';
const timeout = 180_000;

let scratch: string;
/** The program's working folder. */
let files: string;

beforeEach(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'tensorport-native-'));
  files = join(scratch, 'files');
  await mkdir(files);
});

afterEach(() => rm(scratch, { recursive: true, force: true }), timeout);

function isInstalled(command: string): boolean {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return folders.some((folder) => existsSync(join(folder, command)));
}

/** Builds native/file_test.cc with one half of file.h, and returns the program's path. */
async function build(half: 'posix' | 'windows', compiler: string): Promise<string> {
  const program = join(scratch, 'file_test.exe');
  const flags = '-std=c++20 -Wall -Wextra -Werror -Inative -I../core/native';
  const sources = `native/file_${half}.cc test/native/system_${half}.cc test/native/file_test.cc`;
  // A shell splits the command, because CXX may hold a launcher or flags.
  await execute('sh', ['-c', `${compiler} ${flags} ${sources} -o "$0"`, program], { cwd: root });
  return program;
}

/** Gives all that a command prints, whether or not it succeeds. */
function outputOf(command: string, args: string[], env = process.env): Promise<string> {
  return new Promise((resolve) => {
    execFile(command, args, { cwd: files, env, timeout }, (error, stdout) => {
      resolve(stdout + (error?.message ?? ''));
    });
  });
}

/** Makes a private Wine prefix in which `files` is the drive T: and the share \\host\share. */
async function prepareWine(): Promise<NodeJS.ProcessEnv> {
  const prefix = join(scratch, 'wine');
  const devices = join(prefix, 'dosdevices');
  await mkdir(join(prefix, 'drive_c'), { recursive: true });
  await mkdir(join(devices, 'unc', 'host'), { recursive: true });
  await symlink('../drive_c', join(devices, 'c:'));
  await symlink('/', join(devices, 'z:'));
  await symlink(files, join(devices, 't:'));
  await symlink(files, join(devices, 'unc', 'host', 'share'));
  return {
    PATH: process.env.PATH,
    HOME: scratch,
    TMPDIR: scratch,
    // Wine stores file names in the locale's encoding.
    LC_ALL: 'C.UTF-8',
    WINEPREFIX: prefix,
    WINEDEBUG: '-all',
    // Wine otherwise offers to download its .NET and its browser.
    WINEDLLOVERRIDES: 'mscoree,mshtml=',
  };
}

test('the POSIX half passes its native tests', { timeout }, async ({ skip }) => {
  skip(process.platform === 'win32', 'Windows is not POSIX');
  const program = await build('posix', process.env.CXX || 'c++');
  await symlink(files, join(scratch, 'alias'));
  expect(await outputOf(program, [`${files}/`, '../alias/'])).toMatch(/all passed\s*$/);
});

test('the Windows half passes its native tests under Wine', { timeout }, async ({ skip }) => {
  const missing = [mingw, 'wine', 'wineserver'].filter((command) => !isInstalled(command));
  const reason = `this machine lacks ${missing.join(', ')}`;
  skip(missing.length > 0 && !process.env.TENSORPORT_REQUIRE_WINE, reason);
  expect(missing, `TENSORPORT_REQUIRE_WINE is set, but ${reason}`).toEqual([]);

  const program = await build('windows', `${mingw} -static`);
  const env = await prepareWine();
  const spellings = [
    'T:\\',
    't:/',
    '\\',
    '\\\\?\\T:\\',
    '\\\\.\\T:\\',
    '\\\\host\\share\\',
    '//host/share/',
    '\\\\?\\UNC\\host\\share\\',
  ];
  try {
    expect(await outputOf('wine', [program, ...spellings], env)).toMatch(/all passed\s*$/);
  } finally {
    // The prefix has a server of its own, which lingers after its last program.
    await outputOf('wineserver', ['--kill'], env);
    await outputOf('wineserver', ['--wait'], env);
  }
});
