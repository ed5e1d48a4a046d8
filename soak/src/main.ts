import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseCount } from '@tensorport/command-line';
import { Argument, Command, Option } from 'commander';
import { BACKENDS, type Settings } from './case.js';
import { CASES } from './cases.js';

const CHILD = fileURLToPath(new URL('./child.js', import.meta.url));

/** V8 otherwise doubles its young generation for minutes, which would look like a leak of 30 MiB. */
const NODE_FLAGS = ['--expose-gc', '--min-semi-space-size=4', '--max-semi-space-size=4'];

function run(names: readonly string[], settings: Settings): void {
  const cache = mkdtempSync(join(tmpdir(), 'tensorport-soak-'));
  const env = { TENSORPORT_COMPILE_CACHE: cache, ...process.env };
  for (const name of names.length > 0 ? names : Object.keys(CASES)) {
    const words = [...NODE_FLAGS, CHILD, JSON.stringify([name, settings])];
    const { status, signal } = spawnSync(process.execPath, words, { env, stdio: 'inherit' });
    if (status === 0) continue;
    console.error(`${name} failed, with ${signal ?? `the exit code ${status}`}.`);
    process.exitCode = 1;
  }
  rmSync(cache, { recursive: true });
}

new Command('soak')
  .description('Runs models for a long time, and fails if memory grows or a result is wrong.')
  .addArgument(new Argument('[cases...]', 'default: all').choices(Object.keys(CASES)))
  .addOption(new Option('--backend <name>').choices(BACKENDS).default(BACKENDS[0]))
  .option('--runs <count>', 'small runs in a case', parseCount, 1_000_000)
  .option('--loads <count>', 'rounds of loading a model', parseCount, 500)
  .option('--seconds <count>', 'how long `callers` and `server` go on', parseCount, 600)
  .option('--seed <count>', "of the callers' shapes, words and aborts", parseCount, 1)
  .action(run)
  .parse();
