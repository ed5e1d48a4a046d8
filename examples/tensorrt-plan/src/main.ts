import { TensorportError } from '@tensorport/core';
import { HubError } from '@tensorport/hub';
import { Command } from 'commander';
import { embed, writePlan } from './minilm.js';

const program = new Command('tensorrt-plan');

program
  .command('build')
  .description("Builds MiniLM's plan. It needs no GPU.")
  .argument('<plan>', 'the file to write')
  .option('--gpus <capabilities...>', 'compute capabilities to build for, such as 8.9')
  .action(async (path: string, { gpus = [] }: { gpus?: string[] }) => {
    const size = await writePlan(path, gpus);
    console.log(`Wrote ${size} bytes to ${path}.`);
  });

program
  .command('run')
  .description("Prints a text's embedding as JSON. It needs a GPU.")
  .argument('<plan>', 'the file that build wrote')
  .argument('<text>', 'the text to embed')
  .action(async (path: string, text: string) => {
    console.log(JSON.stringify(await embed(path, text)));
  });

try {
  await program.parseAsync();
} catch (error) {
  const isFileError = error instanceof Error && 'syscall' in error;
  if (!(isFileError || error instanceof HubError || error instanceof TensorportError)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}
