import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { createClient, hostTensor } from '@tensorport/core';
import { HubError } from '@tensorport/hub';
import { loadModel } from '@tensorport/onnx';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { readAudio } from '../src/audio.js';
import { decode } from '../src/decode.js';
import { logMel } from '../src/features.js';
import { fetchWhisper } from '../src/model-files.js';
import { openPeer } from './peer.js';
import { canSpeak, command, speak, wav, write } from './sandbox.js';

const files = await fetchWhisper().catch((error) => {
  if (error instanceof HubError) return error;
  throw error;
});
beforeEach(({ skip }) => {
  skip(files instanceof HubError, files.message);
  skip(!canSpeak, 'espeak-ng is not installed');
});

const SPEECH =
  'We are going to the market. It is very nice today, and we have a lot of time. ' +
  'After that, we will go home and listen to music. ' +
  'Thank you very much for your help, and see you next week.';

const wordsOf = (text) => text.toLowerCase().match(/[a-z]+/g);

async function tokensOn(open, features) {
  await using encoder = await open(files.encoder);
  await using decoder = await open(files.decoder);
  return await decode({ encoder, decoder, config: files.config }, features);
}

/** The messages of a diagnostics channel, from now until the test ends. */
function listen(name) {
  const messages = [];
  const collect = (message) => messages.push(message);
  subscribe(name, collect);
  onTestFinished(() => void unsubscribe(name, collect));
  return messages;
}

/** The shapes of the tensors that leave the device, from now until the test ends. */
async function watchReads() {
  await using client = await createClient();
  using tensor = await client.tensor(hostTensor('float32', [], [0]));
  const read = vi.spyOn(Object.getPrototypeOf(tensor), 'read');
  onTestFinished(() => read.mockRestore());
  return () => read.mock.contexts.map(({ shape }) => shape);
}

test('speech gives the tokens of onnxruntime-node, with few traces and no copy of the cache', async () => {
  const features = logMel(await readAudio(speak(SPEECH)));
  const traces = listen('tensorport:trace');
  const shapesRead = await watchReads();
  const tokens = await tokensOn(loadModel, features);
  expect(tokens).toEqual(await tokensOn(openPeer, features));
  expect(wordsOf(files.tokenizer.decode(tokens))).toEqual(wordsOf(SPEECH));

  // The encoder, the decoder's first step and its others.
  expect(traces.length).toBeLessThan(tokens.length / 3);
  expect(shapesRead().filter((shape) => shape.length === 4)).toEqual([]);
});

test('the command keeps a sentence whole that straddles the thirtieth second', async () => {
  const text = 'We are going to the market.';
  const speech = await readAudio(speak(text));
  const samples = new Float32Array(29 * 16_000 + speech.length);
  samples.set(speech);
  samples.set(speech, 29 * 16_000);

  const { status, stdout, stderr } = command(write('long.wav', wav(16_000, '32f', [samples])));
  expect(stderr).toBe('');
  expect(stdout.trim().split('\n').map(wordsOf)).toEqual([wordsOf(text), wordsOf(text)]);
  expect(status).toBe(0);
});
