import { fileURLToPath } from 'node:url';
import { parseCount, runCommand } from '@tensorport/command-line';
import { Command, InvalidArgumentError } from 'commander';
import { findModel } from 'tensorport';
import { readLines } from './lines.js';
import { type Match, search } from './search.js';

const DEFAULT_MODEL = 'Xenova/all-MiniLM-L6-v2';
const DEFAULT_QUERY = 'How do animals survive the cold?';
const DEFAULT_FILE = fileURLToPath(new URL('../facts.txt', import.meta.url));
const SHOWN_CHARACTERS = 200;

interface Options {
  readonly model: string;
  readonly top: number;
  readonly downloadOnly?: boolean;
}

async function run(query: string, file: string, options: Options): Promise<void> {
  const lines = await readLines(file);
  if (options.downloadOnly) {
    await findModel(options.model);
    return;
  }
  const matches = await search(query, lines, options.model);

  console.log(`Closest to "${query}":\n`);
  console.log(' score   line  text');
  for (const match of matches.slice(0, options.top)) console.log(formatMatch(match));
}

function formatMatch({ score, number, text }: Match): string {
  const shown = text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
  return `${score.toFixed(4).padStart(7)} ${String(number).padStart(5)}  ${shown}`;
}

function parseQuery(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('Give a few words to search for.');
  return text;
}

const program = new Command('semantic-search')
  .description('Prints the lines of a text file that are closest in meaning to a query.')
  .argument('[query]', 'what to look for, in quotes', parseQuery, DEFAULT_QUERY)
  .argument('[file]', 'a text file with one passage on each line', DEFAULT_FILE)
  .option('--model <model>', "an embedding model's folder, or its name on the hub", DEFAULT_MODEL)
  .option('--top <count>', 'how many lines to print', parseCount, 5)
  .option('--download-only', 'stop once the model is downloaded')
  .showHelpAfterError('Example: npm run demo -- "a query in quotes" notes.txt --top 3')
  .action(run);

await runCommand(program);
