import { runCommand } from '@tensorport/command-line';
import { Command } from 'commander';
import { readAudio } from './audio.js';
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

await runCommand(program);
