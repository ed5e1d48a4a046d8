import { createRequire } from 'node:module';
import { parseCount, runCommand } from '@tensorport/command-line';
import { Command } from 'commander';
import { classify } from './classify.js';
import { fetchPreprocessing } from './config.js';
import { readImage } from './image.js';

const require = createRequire(import.meta.url);
const DEFAULT_IMAGE = require.resolve('baboon-image/baboon.png');

async function run(path: string, { top }: { readonly top: number }): Promise<void> {
  const guesses = await classify(await readImage(path, await fetchPreprocessing()));

  console.log(`${path} shows:\n`);
  for (const { label, probability } of guesses.slice(0, top)) {
    console.log(`${(100 * probability).toFixed(1).padStart(6)}%  ${label}`);
  }
}

const program = new Command('image-classification')
  .description('Prints the ImageNet classes that an image most likely shows.')
  .argument('[image]', 'a JPEG or PNG file', DEFAULT_IMAGE)
  .option('--top <count>', 'how many classes to print', parseCount, 5)
  .action(run);

await runCommand(program);
