import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';
import {
  CompileCache,
  removeAbandoned,
  replaceFile,
  temporaryName,
} from '@tensorport/core/backend';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from './scratch.js';

const WRITER = fileURLToPath(new URL('fixtures/stalled-writer.js', import.meta.url));

const save = (folder) => replaceFile(join(folder, 'saved'), (file) => file.write('now'));

async function startWriter(path) {
  const child = spawn(process.execPath, [WRITER, path]);
  onTestFinished(() => child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  return child;
}

async function killWriter(path) {
  const child = await startWriter(path);
  child.kill('SIGKILL');
  await once(child, 'exit');
  return child.pid;
}

describe.runIf(process.platform === 'linux')('the next save', () => {
  test("removes a killed writer's draft, and spares a live one's however old", async () => {
    const folder = scratchFolder();
    const live = await startWriter(join(folder, 'live'));
    const [draft] = readdirSync(folder);
    utimesSync(join(folder, draft), 1, 1);
    await killWriter(join(folder, 'killed'));
    expect(readdirSync(folder)).toHaveLength(2);
    await save(folder);
    expect(readdirSync(folder).sort()).toEqual([draft, 'saved']);
    live.stdin.end();
    expect(await once(live, 'exit')).toEqual([0, null]);
    expect(readFileSync(join(folder, 'live'), 'utf8')).toBe('late');
  });

  test("removes a terminated worker's draft", async () => {
    const folder = scratchFolder();
    const worker = new Worker(WRITER, { argv: [join(folder, 'x')], stdin: true, stdout: true });
    await once(worker.stdout, 'data');
    await save(folder);
    expect(readdirSync(folder)).toHaveLength(2);
    await worker.terminate();
    await save(folder);
    expect(readdirSync(folder)).toEqual(['saved']);
  });

  test('removes a draft that names no writer, unless it is open', async () => {
    const folder = scratchFolder();
    const [closed, held] = [0, 1].map(() => `.tensorport-${randomUUID()}.tmp`);
    for (const name of [closed, held, 'mine.tmp']) writeFileSync(join(folder, name), 'part');
    const file = await open(join(folder, held));
    await save(folder);
    await file.close();
    expect(readdirSync(folder).sort()).toEqual([held, 'mine.tmp', 'saved']);
  });

  test("removes another container's draft only once it has been quiet", async () => {
    const folder = scratchFolder();
    const [quiet, busy] = [0, 1].map(() => `.tensorport-${'0'.repeat(12)}-1-${randomUUID()}.tmp`);
    for (const name of [quiet, busy]) writeFileSync(join(folder, name), 'part');
    utimesSync(join(folder, quiet), 1, 1);
    await save(folder);
    expect(readdirSync(folder).sort()).toEqual([busy, 'saved']);
  });

  test('spares those that run beside it', async () => {
    const folder = scratchFolder();
    await Promise.all(Array.from({ length: 20 }, () => save(folder)));
    expect(readdirSync(folder)).toEqual(['saved']);
  });

  test('has its like in the compile cache, and for folders', async () => {
    const folder = scratchFolder();
    const deadId = await killWriter(join(folder, 'entry'));
    const live = await temporaryName('work');
    for (const name of [live, live.replace(`-${process.pid}-`, `-${deadId}-`), 'work-mine']) {
      mkdirSync(join(folder, name, 'inside'), { recursive: true });
    }
    const key = '1'.repeat(64);
    await new CompileCache(folder, 100).entry(key).store(async () => Uint8Array.of(1));
    await removeAbandoned(folder, /^work-/);
    expect(readdirSync(folder).sort()).toEqual([`${key}.tpexe`, live, 'work-mine']);
  });
});
