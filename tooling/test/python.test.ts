import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { strToU8, zipSync } from 'fflate';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { runPython, whyPythonCannotRun } from '../src/index.js';
import { preparePython } from '../src/python/environment.js';
import { createFolder, createRepository, runTooling } from './sandbox.js';

test('checks, formats and lints our Python', async () => {
  const cwd = createRepository({ 'a.py': "import os\nprint( 'a' )\n" });

  expect(await runTooling(['format-python', '--check'], { cwd })).toMatchObject({ exitCode: 1 });
  await runTooling(['format-python'], { cwd });
  expect(readFileSync(join(cwd, 'a.py'), 'utf8')).toBe('import os\n\nprint("a")\n');
  expect(await runTooling(['format-python', '--check'], { cwd })).toMatchObject({ exitCode: 0 });
  expect(await runTooling(['lint-python'], { cwd })).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('`os` imported but unused'),
  });
});

test('says why a missing or old Python will not do', async () => {
  vi.stubEnv('PATH', '');
  expect(await whyPythonCannotRun()).toMatch(/has no python3/);

  const python3 = `#!/bin/sh\necho '{"path": "/old/python3", "version": [3, 8]}'`;
  vi.stubEnv('PATH', createFolder({ python3 }));
  expect(await whyPythonCannotRun()).toMatch(/or later, but \/old\/python3 is 3\.8/);
});

describe('an environment', () => {
  beforeEach(async ({ skip }) => {
    const reason = await whyPythonCannotRun();
    skip(reason !== undefined, reason);
  });

  /** Offers pip only `toy` 1.0, and returns an empty SDK cache. */
  function publishToy(): string {
    const [cache, index] = [createFolder(), createFolder()];
    const wheel = zipSync({
      'toy.py': strToU8('answer = 42'),
      'toy-1.0.dist-info/METADATA': strToU8('Metadata-Version: 2.1\nName: toy\nVersion: 1.0\n'),
      'toy-1.0.dist-info/WHEEL': strToU8('Wheel-Version: 1.0\nRoot-Is-Purelib: true\n'),
      'toy-1.0.dist-info/RECORD': strToU8(''),
    });
    writeFileSync(join(index, 'toy-1.0-py3-none-any.whl'), wheel);
    vi.stubEnv('TENSORPORT_SDK_CACHE', cache);
    vi.stubEnv('PIP_NO_INDEX', '1');
    vi.stubEnv('PIP_FIND_LINKS', pathToFileURL(index).href);
    return cache;
  }

  test("has its own packages, and none of the machine's", async () => {
    publishToy();
    const { file, args, env } = await preparePython({ toys: { toy: '1.0' } });

    const script = 'import toy; print(toy.answer); import pip';
    expect(await execa(file, [...args, '-c', script], { env, reject: false })).toMatchObject({
      stdout: '42',
      stderr: expect.stringContaining("No module named 'pip'"),
    });
  });

  test("that fails to install passes on pip's reason, and leaves nothing behind", async () => {
    const cache = publishToy();

    await expect(preparePython({ toys: { toy: '2.0' } })).rejects.toThrow(
      /pip could not install toy==2\.0.*No matching distribution/s,
    );
    expect(readdirSync(cache)).toEqual([]);
  });

  test("gives a script's output, or its traceback", async () => {
    const folder = createFolder({ 'half.py': 'import sys\nprint(int(sys.argv[1]) // 2)' });
    const script = pathToFileURL(join(folder, 'half.py'));

    expect(await runPython('formats', script, ['6'])).toBe('3');
    await expect(runPython('formats', script, ['six'])).rejects.toThrow(/failed.*ValueError/s);
  });

  test('checks types, except in tests', async () => {
    const mistake = 'count: int = "three"\n';
    const cwd = createRepository({ 'src/a.py': mistake, 'test/b.py': mistake });

    const { exitCode, stdout } = await runTooling(['type-check-python'], { cwd });
    expect(exitCode).toBe(1);
    expect(stdout).toContain('src/a.py:1: error: Incompatible types');
    expect(stdout).not.toContain('b.py');
  });
});
