import { writeFile } from 'node:fs/promises';
import { InputError, runCommand } from '@tensorport/command-line';
import { Command } from 'commander';
import wavefile from 'wavefile';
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

await runCommand(program);
