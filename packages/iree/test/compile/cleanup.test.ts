import { spawn, spawnSync } from 'node:child_process';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { compileModule } from '../../src/compile/index.js';

const PATIENCE = { timeout: 20_000, interval: 10 };
const DIST = new URL('../../dist/compile/', import.meta.url);

/** Long enough to compile that a test can step in. */
const SLOW = `
  func.func @main(%v0: tensor<64x64xf32>) -> tensor<64x64xf32> {
    ${Array.from({ length: 2000 }, (_, at) => `%v${at + 1} = stablehlo.dot %v${at}, %v0 : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>`).join('\n')}
    return %v2000 : tensor<64x64xf32>
  }`;

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'tensorport-cleanup-'));
  vi.stubEnv('TMPDIR', folder);
});
afterEach(() => rmSync(folder, { recursive: true }));

/** The processes that work under this test's folder, which are its own compilers and linkers. */
function compilers(): number[] {
  const isOurs = (pid: string) => {
    try {
      return readlinkSync(`/proc/${pid}/cwd`).startsWith(`${folder}/`);
    } catch {
      return false;
    }
  };
  return readdirSync('/proc').filter(isOurs).map(Number);
}

const started = () => vi.waitUntil(() => compilers()[0], PATIENCE);

function expectNothingLeft() {
  expect({ processes: compilers(), files: readdirSync(folder) }).toEqual({
    processes: [],
    files: [],
  });
}

test('an abort stops the compiler', async () => {
  const controller = new AbortController();
  const outcome = compileModule(SLOW, { signal: controller.signal }).catch((error) => error);
  await started();
  controller.abort();
  expect(await outcome).toBe(controller.signal.reason);
  expectNothingLeft();
});

test.for(['SIGKILL', 'SIGSEGV'])(
  'a compiler that dies of %s is a failed compile',
  async (signal) => {
    const outcome = compileModule(SLOW).catch((error) => error);
    process.kill(await started(), signal);
    expect(await outcome).toMatchObject({ code: 'COMPILE_FAILED' });
    expectNothingLeft();
  },
);

test.for(['exits', 'SIGTERM', 'SIGKILL'])(
  'nothing outlives a process that ends: %s',
  async (ending) => {
    const script = `
    import { compileModule } from '${DIST}index.js';
    process.on('message', (source) => (source === 'exit' ? process.exit() : compileModule(source)));`;
    const child = spawn(process.execPath, ['--input-type=module', '--eval', script], {
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    });
    child.send(SLOW);
    await started();
    if (ending === 'exits') child.send('exit');
    else child.kill(ending as NodeJS.Signals);
    await vi.waitFor(expectNothingLeft, PATIENCE);
  },
);

test('nothing outlives a worker that is terminated', async () => {
  const script = `import('${DIST}index.js').then(({ compileModule }) =>
    compileModule(require('node:worker_threads').workerData));`;
  const worker = new Worker(script, { eval: true, workerData: SLOW });
  await started();
  await worker.terminate();
  await vi.waitFor(expectNothingLeft, PATIENCE);
});

test('without the compiler package, the error says what to install', () => {
  cpSync(DIST, join(folder, 'compile'), { recursive: true });
  mkdirSync(join(folder, 'node_modules/@tensorport'), { recursive: true });
  const core = fileURLToPath(new URL('../../../core', import.meta.url));
  symlinkSync(core, join(folder, 'node_modules/@tensorport/core'));
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  writeFileSync(
    join(folder, 'app.js'),
    `await (await import('./compile/index.js')).compileModule('');`,
  );
  const { stderr } = spawnSync(process.execPath, ['app.js'], {
    cwd: folder,
    env: {},
    encoding: 'utf8',
  });
  expect(stderr).toMatch(/RUNTIME_NOT_FOUND: .*Install @tensorport\/iree-compiler/);
});
