import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createClient } from '@tensorport/core';
import {
  decode,
  fetchWhisper,
  logMel,
  type Network,
  readAudio,
} from '@tensorport/example-transcription';
import { loadModel } from '@tensorport/onnx';
import type { Case } from '../case.js';
import { compareTimes } from '../compare.js';
import { emptyFolder } from '../scratch.js';
import { openPeer } from '../sides/peer.js';
import type { Feeds, Outputs, Session } from '../sides/session.js';

const SPEECH =
  'We are going to the market. It is very nice today, and we have a lot of time. ' +
  'After that, we will go home and listen to music. ' +
  'Thank you very much for your help, and see you next week.';

/** The time of a warm transcription: the encoder once, then the decoder for each token. */
export const whisper: Case = {
  name: 'whisper',
  description: 'a warm transcription with Whisper, from features to tokens',
  async *measure(settings) {
    const samples = await speak(SPEECH);
    if (!samples) return console.error('Skipped: espeak-ng, which makes the speech, is missing.');
    const features = logMel(samples);
    const files = await fetchWhisper();
    await using client = await createClient(settings.backend);
    await using ourEncoder = await loadModel(files.encoder, { client });
    await using ourDecoder = await loadModel(files.decoder, { client });
    await using peerEncoder = await openPeer(files.encoder);
    await using peerDecoder = await openPeer(files.decoder);

    const transcribe = async (encoder: Network, decoder: Network): Promise<Outputs> => {
      const tokens = await decode({ encoder, decoder, config: files.config }, features);
      return { tokens: { shape: [tokens.length], data: tokens } };
    };
    const calls = {
      ours: () => transcribe(ourEncoder, ourDecoder),
      peer: () => transcribe(asNetwork(peerEncoder), asNetwork(peerDecoder)),
    };
    const times = await compareTimes('Whisper tiny, one transcription', calls, settings);
    yield { ...times, goal: { of: 'ratio', atMost: 1 } };
  },
};

/** The sound of the text, or nothing where espeak-ng is not installed. */
async function speak(text: string): Promise<Float32Array | undefined> {
  await using folder = await emptyFolder();
  try {
    const path = join(folder.path, 'speech.wav');
    await promisify(execFile)('espeak-ng', ['-v', 'en-us', '-s', '150', '-w', path, text]);
    return await readAudio(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

/** Each output is also a host tensor, so the peer too takes its cache back with no copy. */
function asNetwork(session: Session): Network {
  return {
    async run(feeds, { outputs }) {
      const results = Object.entries(await session.run(feeds as Feeds, outputs));
      const tensors = results.map(([name, { shape, data }]) => {
        const read = async ({ offset = 0 }) => (data as Float32Array).subarray(offset);
        return [name, { dtype: 'float32', shape, data, read }] as const;
      });
      return { ...Object.fromEntries(tensors), [Symbol.dispose]() {} };
    },
  };
}
