import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { Campaign } from './campaign.js';
import { Sandbox } from './sandbox.js';
import { TARGET_NAMES, type TargetName } from './targets/index.js';

/** Targets take turns of this length. Operators are most of what there is to reach. */
const TURN_MILLISECONDS = 200;
const TURNS: Partial<Record<TargetName, number>> = {
  onnx: 10,
  'onnx-run': 20,
  'onnx-pjrt': 10,
  steps: 10,
  'saved-model': 2,
};

interface Options {
  readonly minutes: number;
  readonly seed: string;
  readonly replay?: readonly string[];
}

/** Gives the number of faults. */
async function fuzz(targets: readonly TargetName[], { minutes, seed }: Options): Promise<number> {
  await using sandbox = new Sandbox();
  const campaigns = targets.map((target) => new Campaign(target, seed));
  const end = performance.now() + minutes * 60_000;
  let faults = 0;
  console.log(`Seed ${seed}`);
  while (performance.now() < end) {
    for (const campaign of campaigns) {
      const turnEnd = performance.now() + TURN_MILLISECONDS * (TURNS[campaign.target] ?? 1);
      do {
        const finding = await campaign.step(sandbox);
        if (finding) console.log(`\nFault ${++faults}: ${finding.path}\n${finding.detail}`);
      } while (performance.now() < Math.min(turnEnd, end));
    }
  }
  console.log();
  for (const { target, count, verdicts } of campaigns) {
    const counts = [...verdicts].sort(([, a], [, b]) => b - a).map((pair) => pair.join(' '));
    console.log(`${target.padEnd(16)}${String(count).padStart(8)}  ${counts.join(', ')}`);
  }
  return faults;
}

async function replay(paths: readonly string[]): Promise<number> {
  await using sandbox = new Sandbox();
  let faults = 0;
  for (const path of paths) {
    const target = TARGET_NAMES.find((name) => basename(path).startsWith(`${name}.`));
    if (!target) program.error(`The name of ${path} must start with a target and a dot.`);
    const { verdict, detail = '' } = await sandbox.read({ target, input: readFileSync(path) });
    console.log(`${path}: ${verdict} ${detail}`);
    if (verdict === 'fault') faults++;
  }
  return faults;
}

function positive(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('It must be a number above 0.');
}

function word(text: string): string {
  if (/^\w+$/.test(text)) return text;
  throw new InvalidArgumentError('It must be letters and digits.');
}

const program: Command = new Command('fuzz')
  .description('Feed damaged files to every reader.')
  .addArgument(new Argument('[targets...]', 'default: all').choices(TARGET_NAMES))
  .option('--minutes <count>', 'how long to go on', positive, 1)
  .option('--seed <word>', 'what the inputs follow from', word, Date.now().toString(36))
  .option('--replay <files...>', 'read saved findings again, and nothing else')
  .action(async (targets: TargetName[], options: Options) => {
    const faults = options.replay
      ? await replay(options.replay)
      : await fuzz(targets.length > 0 ? targets : TARGET_NAMES, options);
    process.exitCode = faults > 0 ? 1 : 0;
  });

await program.parseAsync();
