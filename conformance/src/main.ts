import { availableParallelism } from 'node:os';
import { basename, resolve } from 'node:path';
import { parseCount } from '@tensorport/command-line';
import { createClient } from '@tensorport/core';
import { messageOf } from '@tensorport/core/backend';
import { fetchSdk, sdks } from '@tensorport/tooling';
import { Command, Option } from 'commander';
import { findCases } from './case.js';
import { type Judgement, VERDICTS } from './judge.js';
import { judgeAll, type PoolOptions } from './pool.js';

interface Options extends PoolOptions {
  readonly only?: RegExp;
  readonly every: number;
  readonly padding?: string;
  readonly atLeast: number;
  readonly verbose?: boolean;
}

async function run(given: string | undefined, options: Options): Promise<void> {
  const { only, every, padding, atLeast, verbose } = options;
  const folder = given ?? (await fetchSdk(sdks['onnx-cases']));
  // A package manager runs its scripts in the workspace's root, and says where it was called from.
  const cases = (await findCases(resolve(process.env.INIT_CWD ?? '.', folder)))
    .filter((path) => only?.test(basename(path)) ?? true)
    .filter((_, at) => at % every === 0);
  if (cases.length === 0)
    throw new Error(`${folder} has no such case: a folder with a model.onnx.`);
  await checkBackend(options);
  if (padding) process.env.CONFORMANCE_PADDING = padding;
  process.env.TENSORPORT_COMPILE_CACHE ??= 'off';

  const counts = new Map<Judgement['verdict'], number>(VERDICTS.map((verdict) => [verdict, 0]));
  await judgeAll(cases, options, (path, { verdict, reason }) => {
    counts.set(verdict, (counts.get(verdict) ?? 0) + 1);
    if (verbose || verdict === 'wrong' || verdict === 'crashed') {
      console.log(`${verdict} ${basename(path)}${reason ? `: ${reason}` : ''}`);
    }
  });
  const summary = [...counts].map(([verdict, count]) => `${count} ${verdict}`).join(', ');
  console.log(`${cases.length} cases on ${options.backend}: ${summary}`);
  if (counts.get('wrong') || counts.get('crashed')) process.exitCode = 1;
  if ((counts.get('passed') ?? 0) < atLeast) throw new Error(`fewer than ${atLeast} cases passed.`);
}

async function checkBackend({ backend, padding }: Options): Promise<void> {
  await using client = await createClient(backend);
  if (padding && !client.formats.includes('stablehlo')) {
    throw new Error(`${backend} pads nothing, so --padding needs another, such as --backend pjrt.`);
  }
}

const program = new Command('conformance')
  .description('Runs a folder of ONNX test cases, and fails if one is wrong or crashes.')
  .argument('[folder]', "one case, or a folder with cases beneath it (default: ONNX's node cases)")
  .option('--backend <name>', 'where the cases run', 'cpu')
  .option('--only <pattern>', 'the cases whose names match', (text) => new RegExp(text))
  .option('--every <count>', 'a sample: one case in so many', parseCount, 1)
  .addOption(
    new Option(
      '--padding <poison>',
      'where a backend compiles: pad every size, with poison',
    ).choices(['high', 'low']),
  )
  .option('--at-least <count>', 'fail if fewer pass', parseCount, 0)
  .option('--jobs <count>', 'processes at once', parseCount, availableParallelism())
  .option('--verbose', 'print every case, not only those that fail')
  .action(run);

try {
  await program.parseAsync();
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
}
