import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { App } from './app.js';
import { documented } from './documented.js';
import { expectMainJob, MAIN_PACKAGES, minilm, WITH_IMPORT, WITH_REQUIRE } from './main-job.js';

describe.each(['npm', 'pnpm'])('from the tarballs under %s', (manager) => {
  const app = new App();

  beforeAll(async () => {
    await app.follow(documented(`Only ONNX, with ${manager}`));
    app.write('main.js', WITH_IMPORT);
    app.write('main.cjs', WITH_REQUIRE);
  });

  test('there is one copy of each package, and none has a script', () => {
    expect(app.installed()).toEqual(MAIN_PACKAGES);
    const hoisted = manager === 'npm' ? 'node_modules' : 'node_modules/.pnpm/node_modules';
    const folders = [hoisted, 'node_modules'].map((path) => join(app.folder, path, '@tensorport'));
    for (const name of MAIN_PACKAGES) {
      const folder = String(folders.map((scope) => join(scope, name)).find(existsSync));
      expect(readFileSync(join(folder, 'package.json'), 'utf8')).not.toContain('"scripts"');
      expect(readdirSync(folder)).not.toContain('binding.gyp');
      expect(readdirSync(folder)).toContain('LICENSE');
    }
  });

  test.for(['main.js', 'main.cjs'])('%s runs MiniLM', async (script, { skip }) => {
    skip(minilm instanceof Error, String(minilm));
    await expectMainJob(app, script);
  });

  test('it runs after esbuild, with the documented externals', async ({ skip }) => {
    skip(minilm instanceof Error, String(minilm));
    const PATH = [join(import.meta.dirname, '../node_modules/.bin'), process.env.PATH];
    await app.prepare('bash', documented('Bundling'), { PATH: PATH.join(delimiter) });
    await expectMainJob(app, 'out/main.mjs');
  });

  test('require and import share one core with the backend, and nothing opens a socket', async () => {
    app.write(
      'both.cjs',
      `require('node:net').Socket.prototype.connect = () => process.exit(7);
       const required = require('@tensorport/core');
       import('@tensorport/core').then(async (imported) => {
         const client = await imported.createClient();
         const error = await client.compile({ format: 'stablehlo', source: '?' }).catch((e) => e);
         console.log(required.createClient === imported.createClient);
         console.log(error instanceof required.TensorportError);
       });`,
    );
    expect(await app.node('both.cjs')).toMatchObject({ stdout: 'true\ntrue', exitCode: 0 });
  });
});
