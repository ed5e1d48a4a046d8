import { writeFile } from 'node:fs/promises';
import { parseCount, runCommand } from '@tensorport/command-line';
import { Argument, Command } from 'commander';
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
  try {
    for (const benchmark of chosen) {
      console.error(`Measuring ${benchmark.name}: ${benchmark.description}`);
      for await (const measurement of benchmark.measure(settings)) {
        results.push(summarize(measurement));
      }
    }
  } finally {
    // A case that fails does not lose the minutes before it.
    if (results.length > 0) {
      const report = await createReport(settings, results);
      console.log(json ? JSON.stringify(report, undefined, 2) : formatReport(report));
      if (chart) await writeFile(chart, drawChart(report));
    }
  }
}

const caseNames = cases.map(({ name }) => name);
const caseList = cases.map(({ name, description }) => `  ${name.padEnd(21)}${description}`);

const program = new Command('bench')
  .description('Measures tensorport against onnxruntime-node, and fails if their outputs differ.')
  .addArgument(new Argument('[cases...]', 'what to measure, by default all').choices(caseNames))
  .option('--rounds <count>', 'how many turns each side gets', parseCount, 7)
  .option('--backend <name>', 'where models run, in place of the default backend')
  .option(
    '--only <pattern>',
    "the zoo's or chat's models whose names match",
    (text) => new RegExp(text),
  )
  .option('--json', "print JSON, with every round's figure")
  .option('--chart <file>', 'also draw the times that have a goal against the peer, as an SVG')
  .addHelpText('after', `\nCases:\n${caseList.join('\n')}`)
  .action(run);

await runCommand(program, BenchError);
