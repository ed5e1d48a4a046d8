import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { decode, fetchWhisper, logMel, readAudio } from '@tensorport/example-transcription';
import { HubError } from '@tensorport/hub';
import { loadModel } from '@tensorport/onnx';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { phonemeIds } from '../src/phonemes.js';
import { fetchVoice } from '../src/voice.js';

const sandbox = mkdtempSync(join(tmpdir(), 'tensorport-speech-'));
afterAll(() => rmSync(sandbox, { recursive: true }));
const file = join(sandbox, 'speech.wav');

const models = await Promise.all([fetchVoice(), fetchWhisper()]).catch((error) => {
  if (error instanceof HubError) return error;
  throw error;
});
beforeEach(({ skip }) => {
  skip(models instanceof HubError, models.message);
  skip(spawnSync('espeak-ng', ['--version']).status !== 0, 'espeak-ng is not installed');
});

function command(text, env = process.env) {
  const main = join(import.meta.dirname, '../dist/main.js');
  return spawnSync(process.execPath, [main, text, file], {
    encoding: 'utf8',
    env,
    timeout: 170_000,
  });
}

async function wordsHeard({ config, tokenizer, ...paths }) {
  await using encoder = await loadModel(paths.encoder);
  await using decoder = await loadModel(paths.decoder);
  const tokens = await decode({ encoder, decoder, config }, logMel(await readAudio(file)));
  return tokenizer
    .decode(tokens)
    .toLowerCase()
    .match(/[a-z]+/g);
}

test('Whisper hears the words that the command speaks', async () => {
  expect(command('Thank you very much for your help.')).toMatchObject({ status: 0, stderr: '' });
  // The voice draws noise, so one word may be misheard.
  const heard = await wordsHeard(models[1]);
  const words = 'thank you very much for your help'.split(' ');
  expect(words.filter((word) => !heard.includes(word)).length, `${heard}`).toBeLessThanOrEqual(1);
});

test('punctuation reaches the model, and a leading dash is not an option', async () => {
  const [voice] = models;
  const symbols = Object.keys(voice.phoneme_id_map);
  const ids = await phonemeIds('- Yes, yes!', voice);
  const spelled = ids.map((id) => symbols.find((x) => voice.phoneme_id_map[x][0] === id));
  expect(spelled.join('')).toBe('^_j_ˈ_ɛ_s_,_ _j_ˈ_ɛ_s_!_$');
});

test('the command says what is missing, in one line', () => {
  expect(command(' ')).toMatchObject({
    status: 1,
    stderr: 'error: The text has no words to speak.\n',
  });
  const { status, stderr } = command('Hello.', { ...process.env, PATH: sandbox });
  expect(stderr).toMatch(/^error: espeak-ng cannot run .*\n$/);
  expect(status).toBe(1);
});
