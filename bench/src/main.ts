import { writeFile } from 'node:fs/promises';
import { TensorportError } from '@tensorport/core';
import { HubError } from '@tensorport/hub';
import { Argument, Command, InvalidArgumentError } from 'commander';
import type { Settings } from './case.js';
import { cases } from './cases/index.js';
import { drawChart } from './chart.js';
import { BenchError } from './errors.js';
import { createReport, formatReport } from './report.js';
import { type Result, summarize } from './statistics.js';

interface Options extends Settings {
  readonly json?: boolean;
  readonly chart?: string;
}

async function run(names: readonly string[], { json, chart, ...settings }: Options): Promise<void> {
  const chosen = cases.filter(({ name }) => names.length === 0 || names.includes(name));
  const results: Result[] = [];
  for (const benchmark of chosen) {
    console.error(`Measuring ${benchmark.name}: ${benchmark.description}`);
    for await (const measurement of benchmark.measure(settings)) {
      results.push(summarize(measurement));
    }
  }
  const report = await createReport(settings.rounds, results);
  console.log(json ? JSON.stringify(report, undefined, 2) : formatReport(report));
  if (chart) await writeFile(chart, drawChart(report));
}

function parseRounds(text: string): number {
  if (!/^0*[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 up.');
  return Number(text);
}

const caseNames = cases.map(({ name }) => name);
const caseList = cases.map(({ name, description }) => `  ${name.padEnd(18)}${description}`);

const program = new Command('bench')
  .description('Measures tensorport against onnxruntime-node, and fails if their outputs differ.')
  .addArgument(new Argument('[cases...]', 'what to measure, by default all').choices(caseNames))
  .option('--rounds <count>', 'how many turns each side gets', parseRounds, 7)
  .option('--json', "print JSON, with every round's figure")
  .option('--chart <file>', 'also draw the times that have a goal against the peer, as an SVG')
  .addHelpText('after', `\nCases:\n${caseList.join('\n')}`)
  .action(run);

try {
  await program.parseAsync();
} catch (error) {
  const explainsItself =
    error instanceof BenchError || error instanceof HubError || error instanceof TensorportError;
  if (!explainsItself) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}
