import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { readAudio } from '@tensorport/example-transcription';
import { emptyFolder } from '../scratch.js';

const SPEECH =
  'We are going to the market. It is very nice today, and we have a lot of time. ' +
  'After that, we will go home and listen to music. ' +
  'Thank you very much for your help, and see you next week.';

/** 13 seconds of speech at 16 kHz, or nothing where espeak-ng is not installed. */
export async function speech(): Promise<Float32Array | undefined> {
  await using folder = await emptyFolder();
  try {
    const path = join(folder.path, 'speech.wav');
    await promisify(execFile)('espeak-ng', ['-v', 'en-us', '-s', '150', '-w', path, SPEECH]);
    return await readAudio(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}
