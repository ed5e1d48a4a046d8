import { createRequire } from 'node:module';
import { TensorportError } from '@tensorport/core';
import { HubError } from '@tensorport/hub';
import { Command, InvalidArgumentError } from 'commander';
import { classify } from './classify.js';
import { fetchPreprocessing } from './config.js';
import { InputError } from './errors.js';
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

function parseCount(text: string): number {
  if (!/^0*[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 up.');
  return Number(text);
}

const program = new Command('image-classification')
  .description('Prints the ImageNet classes that an image most likely shows.')
  .argument('[image]', 'a JPEG or PNG file', DEFAULT_IMAGE)
  .option('--top <count>', 'how many classes to print', parseCount, 5)
  .action(run);

try {
  await program.parseAsync();
} catch (error) {
  const explainsItself =
    error instanceof InputError || error instanceof HubError || error instanceof TensorportError;
  if (!explainsItself) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}
