import { writeFile } from 'node:fs/promises';
import { TensorportError } from '@tensorport/core';
import { HubError } from '@tensorport/hub';
import { Command } from 'commander';
import wavefile from 'wavefile';
import { InputError } from './errors.js';
import { speak } from './speak.js';
import { fetchVoice } from './voice.js';

async function run(text: string, file: string): Promise<void> {
  const voice = await fetchVoice();
  const samples = await speak(text, voice);
  const wav = new wavefile.WaveFile();
  wav.fromScratch(
    1,
    voice.audio.sample_rate,
    '16',
    Int16Array.from(samples, (x) => x * 0x7fff),
  );
  await writeFile(file, wav.toBuffer()).catch(({ code }: NodeJS.ErrnoException) => {
    throw new InputError(`${file} cannot be written (${code}). Name a file in a writable folder.`);
  });
}

const program = new Command('speech')
  .description('Speaks an English sentence into a WAV file.')
  .argument('<text>', 'what to say')
  .argument('<file>', 'the WAV file to write')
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
