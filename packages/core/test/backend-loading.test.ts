import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { createClient } from '@tensorport/core';
import { loadAddon } from '@tensorport/core/backend';
import { describe, expect, test } from 'vitest';
import * as heapModule from './fixtures/heap-backend.js';
import { scratchFolder } from './scratch.js';

const CORE = fileURLToPath(new URL('..', import.meta.url));
const WORKING = readFileSync(join(CORE, 'test/fixtures/heap-backend.js'), 'utf8');
const NO_GPU = `
  import { TensorportError } from '@tensorport/core';
  export default {
    name: 'tensorrt',
    async connect() { throw new TensorportError('NO_DEVICE', 'no GPU.', { fix: 'Buy one.' }); },
  };`;

function write(path, contents) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents);
}

/** Three places that cannot see each other's packages, as under pnpm: core's, the app's, the cwd. */
function createLayout() {
  const root = scratchFolder();
  const core = join(root, 'store/node_modules/@tensorport/core');
  for (const part of ['dist', 'package.json']) {
    cpSync(join(CORE, part), join(core, part), { recursive: true });
  }
  for (const place of ['app', 'cwd']) {
    mkdirSync(join(root, place, 'node_modules/@tensorport'), { recursive: true });
    symlinkSync(core, join(root, place, 'node_modules/@tensorport/core'), 'junction');
  }
  return {
    install(place, name, source, exports = './index.js') {
      const folder = join(root, place, 'node_modules', name);
      write(join(folder, 'package.json'), JSON.stringify({ name, type: 'module', exports }));
      write(join(folder, 'index.js'), source);
    },
    /** What `expression` gives in a CommonJS app, or the error that it rejects with. */
    evaluate(expression, entry = 'app/index.js') {
      write(
        join(root, 'app/index.js'),
        `const core = require('@tensorport/core');
        (async () => ${expression})()
          .catch(({ code, message }) => ({ code, message }))
          .then((result) => console.log(JSON.stringify(result)));`,
      );
      const { stdout, stderr } = spawnSync(process.execPath, [join(root, entry)], {
        cwd: join(root, 'cwd'),
        env: { ...process.env, NODE_PATH: '' },
        encoding: 'utf8',
      });
      expect(stderr).toBe('');
      return JSON.parse(stdout);
    },
  };
}

const at = (place) => WORKING.replace("'javascript'", `'${place}'`);
const platformOf = (name) => `(await core.createClient('${name}')).platform`;

describe('a backend by name', () => {
  test('is looked for from core, then the entry script, then the working directory', () => {
    const layout = createLayout();
    for (const place of ['cwd', 'app', 'store']) {
      layout.install(place, '@tensorport/iree', at(place));
      expect(layout.evaluate(platformOf('iree'))).toBe(place);
    }
  });

  test.each(['app', 'app/index'])(
    "may be a stranger's, in an app started as `node %s`",
    (entry) => {
      const layout = createLayout();
      layout.install('app', 'toy-backend', at('app'));
      expect(layout.evaluate(platformOf('toy-backend'), entry)).toBe('app');
    },
  );

  test('fails, and no other takes its place', () => {
    const layout = createLayout();
    layout.install('app', '@tensorport/pjrt', WORKING);
    layout.install('app', '@tensorport/tensorrt', NO_GPU);
    layout.install('app', 'broken', 'throw new Error("half installed")');
    layout.install('app', 'left-pad', 'export default 1');
    layout.install('app', 'import-only', WORKING, { import: './index.js' });
    const names = JSON.stringify(['tensorrt', 'iree', 'xla', 'broken', 'left-pad', 'import-only']);
    const failures = `Promise.all(${names}.map((name) => core.createClient(name).catch((e) => e.message)))`;
    expect(layout.evaluate(failures)).toEqual([
      'NO_DEVICE: no GPU. Buy one.',
      expect.stringMatching(/^BACKEND_NOT_INSTALLED: .*Looked from .*Install @tensorport\/iree\.$/),
      expect.stringMatching(/^BACKEND_NOT_INSTALLED: .*or choose one of cpu, tensorrt, pjrt/),
      expect.stringMatching(/^BACKEND_NOT_INSTALLED: .*cannot be imported: half installed/),
      expect.stringMatching(/^INVALID_ARGUMENT: the default export of left-pad must be a backend/),
      expect.stringMatching(/no "default" condition. Import it, and pass it to createClient/),
    ]);
  });
});

describe('with no name', () => {
  const NO_GPU_STATUS = {
    name: 'tensorrt',
    usable: false,
    code: 'NO_DEVICE',
    reason: 'no GPU.',
    fix: 'Buy one.',
  };
  const missing = (name) => ({ name, usable: false, code: 'BACKEND_NOT_INSTALLED' });

  test('the best usable backend is taken, and the others are explained', () => {
    const layout = createLayout();
    layout.install('app', '@tensorport/tensorrt', NO_GPU);
    layout.install('app', '@tensorport/iree', WORKING);
    expect(layout.evaluate('(await core.createClient()).passedOver')).toMatchObject([
      missing('cpu'),
      NO_GPU_STATUS,
      missing('pjrt'),
    ]);
    expect(layout.evaluate('core.listBackends()')).toMatchObject([
      missing('cpu'),
      NO_GPU_STATUS,
      missing('pjrt'),
      { name: 'iree', usable: true },
      missing('cuda'),
      missing('weights-mmap'),
    ]);
  });

  test('cpu is taken wherever it is installed, though the others work', () => {
    const layout = createLayout();
    for (const name of ['tensorrt', 'pjrt', 'cpu']) {
      layout.install('app', `@tensorport/${name}`, at(name));
    }
    expect(layout.evaluate('(await core.createClient()).platform')).toBe('cpu');
    expect(layout.evaluate(platformOf('pjrt'))).toBe('pjrt');
  });

  test('the error says what to install, or why what is installed is unusable', () => {
    const layout = createLayout();
    expect(layout.evaluate('core.createClient()')).toEqual({
      code: 'BACKEND_NOT_INSTALLED',
      message: expect.stringContaining('Install @tensorport/cpu.'),
    });
    layout.install('app', '@tensorport/tensorrt', NO_GPU);
    expect(layout.evaluate('core.createClient()')).toEqual({
      code: 'NO_DEVICE',
      message: expect.stringMatching(/tensorrt: no GPU\..*Buy one\./s),
    });
  });
});

test('require and import give one copy of core, which needs no other package', () => {
  const copies = `[await import('@tensorport/core'), require('@tensorport/core/backend')]`;
  const same = `${copies}.map((copy) => copy.TensorportError === core.TensorportError)`;
  expect(createLayout().evaluate(same)).toEqual([true, true]);
});

test('an imported backend or its module is taken as it is, and options are checked', async () => {
  await using client = await createClient(heapModule, { threads: 2 });
  expect(client).toMatchObject({ backend: 'heap', passedOver: [] });
  await expect(createClient({})).rejects.toThrow('backend must be a backend');
  for (const threads of [0, 1.5, '2', 1e6]) {
    await expect(createClient(heapModule, { threads })).rejects.toThrow(
      'threads must be an integer',
    );
  }
});

test('a client that connects after an abort is disposed', async () => {
  const controller = new AbortController();
  await new Promise((onDispose) => {
    createClient(heapModule, { signal: controller.signal, onDispose }).catch(() => {});
    controller.abort();
  });
  await expect(createClient(heapModule, { signal: AbortSignal.abort('no') })).rejects.toBe('no');
});

test('an addon that is missing, or made for another system, is explained', () => {
  const folder = scratchFolder();
  const platform = `${process.platform}-${process.arch}`;
  const load = () => loadAddon(pathToFileURL(`${folder}/`), 'toy');
  expect(load).toThrow(`RUNTIME_NOT_FOUND: the toy backend has no addon for ${platform}.`);
  write(join(folder, 'prebuilds', platform, 'toy.node'), 'not a library');
  expect(load).toThrow(/^RUNTIME_NOT_FOUND: .*does not load on this system/);
});
