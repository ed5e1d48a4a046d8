import { createClient } from '@tensorport/core';
import { decode, fetchWhisper, logMel, type Network } from '@tensorport/example-transcription';
import { loadModel } from '@tensorport/onnx';
import type { Case } from '../case.js';
import { compareTimes } from '../compare.js';
import { speech } from '../models/speech.js';
import { openPeer } from '../sides/peer.js';
import type { Feeds, Outputs, Session } from '../sides/session.js';

/** The time of a warm transcription: the encoder once, then the decoder for each token. */
export const whisper: Case = {
  name: 'whisper',
  description: 'a warm transcription with Whisper, from features to tokens',
  async *measure(settings) {
    const samples = await speech();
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
