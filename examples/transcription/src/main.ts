import { TensorportError } from '@tensorport/core';
import { HubError } from '@tensorport/hub';
import { Command } from 'commander';
import { readAudio } from './audio.js';
import { InputError } from './errors.js';
import { fetchWhisper } from './model-files.js';
import { transcribe } from './transcribe.js';

async function run(file: string): Promise<void> {
  const samples = await readAudio(file);
  for await (const text of transcribe(samples, await fetchWhisper())) console.log(text);
}

const program = new Command('transcription')
  .description('Prints the English speech in a WAV file as text.')
  .argument('<file>', 'a WAV file of any length')
  .showHelpAfterError()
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
