import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { App, checkout } from './app.js';
import { documented } from './documented.js';
import { ALL_PACKAGES, expectMainJob, minilm, WITH_IMPORT } from './main-job.js';

/** A repository with the checkout's files as they are now, committed or not. */
async function snapshot(): Promise<{ REPOSITORY: string; COMMIT: string }> {
  const repository = new App();
  const git = (...args: string[]) =>
    repository.prepare('git', ['--git-dir=.git', `--work-tree=${checkout}`, ...args]);
  await repository.prepare('git', ['init']);
  await git('add', '--all');
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  await git(...author, 'commit', '--no-gpg-sign', '--no-verify', '--message=Snapshot');
  const { stdout } = await repository.run('git', ['rev-parse', 'HEAD']);
  return { REPOSITORY: `git+file://${repository.folder}`, COMMIT: stdout };
}

test('one command builds from a git URL, and the main job runs', async ({ skip }) => {
  skip(minilm instanceof Error, String(minilm));
  const app = new App();
  await app.prepare('bash', documented('From a git URL'), {
    ...(await snapshot()),
    npm_config_cache_dir: new App().folder,
    // What this checkout has fetched and compiled spares the build some minutes.
    TENSORPORT_SDK_CACHE: resolve(checkout, process.env.TENSORPORT_SDK_CACHE || '.sdk'),
    TURBO_CACHE_DIR: join(checkout, '.turbo/cache'),
  });

  expect(app.installed()).toEqual(ALL_PACKAGES);
  app.write('main.js', WITH_IMPORT);
  await expectMainJob(app, 'main.js');
}, 900_000);
