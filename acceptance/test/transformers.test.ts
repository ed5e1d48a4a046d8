// Each program runs twice, unchanged: on the override, and on onnxruntime-node.

import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fetchModelFolder, HubError } from '@tensorport/hub';
import { beforeAll, expect, type TestContext, test } from 'vitest';
import { App, installApp, tarballs } from './app.js';
import { MAIN_PACKAGES } from './main-job.js';

const TOKENIZER = ['config.json', 'tokenizer.json', 'tokenizer_config.json'];
const SPEECH = 'We are going to the market. It is very nice today.';

let ours: App;
let peer: App;

beforeAll(async () => {
  ours = await installApp([], {
    dependencies: { '@huggingface/transformers': '4.3.2', wavefile: '11.0.0' },
    overrides: { 'onnxruntime-node': tarballs['onnxruntime-compat'] },
  });
  peer = withPeer(ours);
  for (const { folder } of [ours, peer]) {
    cpSync(join(import.meta.dirname, 'fixtures/transformers'), folder, { recursive: true });
  }
});

/** The same app with the workspace's onnxruntime-node, which spares a second large install. */
function withPeer(app: App): App {
  const copy = new App();
  const [from, to] = [join(app.folder, 'node_modules'), join(copy.folder, 'node_modules')];
  // Node follows a link, so linked code would find the override beside its real path.
  cpSync(join(from, '@huggingface'), join(to, '@huggingface'), { recursive: true });
  for (const name of readdirSync(from)) {
    if (['@huggingface', '@tensorport', 'onnxruntime-node'].includes(name)) continue;
    symlinkSync(join(from, name), join(to, name));
  }
  const manifest = createRequire(import.meta.url).resolve('onnxruntime-node/package.json');
  symlinkSync(dirname(manifest), join(to, 'onnxruntime-node'));
  return copy;
}

/** The folder that holds OWNER/NAME, as Transformers.js wants it. */
async function modelsWith(repo: string, paths: string[], { skip }: TestContext): Promise<string> {
  try {
    return join(await fetchModelFolder(repo, [...TOKENIZER, ...paths]), '../..');
  } catch (error) {
    if (error instanceof HubError) skip(error.message);
    throw error;
  }
}

/** What the program prints here, and on the peer. */
function runBoth(...args: string[]) {
  return Promise.all(
    [ours, peer].map(async (app) => {
      const { exitCode, stdout, stderr } = await app.node(...args);
      expect(exitCode, stderr).toBe(0);
      if (app === ours) expect(stderr).toBe('');
      return JSON.parse(stdout);
    }),
  );
}

function greatestDifference(actual: number[], expected: number[]): number {
  expect(actual).toHaveLength(expected.length);
  return Math.max(...expected.map((value, at) => Math.abs(value - Number(actual[at]))));
}

test('the override takes the place of onnxruntime-node, and brings the CPU backend', () => {
  const modules = join(ours.folder, 'node_modules');
  const manifest = readFileSync(join(modules, 'onnxruntime-node/package.json'), 'utf8');
  expect(JSON.parse(manifest).name).toBe('@tensorport/onnxruntime-compat');
  const files = readdirSync(modules, { recursive: true, encoding: 'utf8' });
  expect(files.filter((path) => /libonnxruntime|onnxruntime_binding/.test(path))).toEqual([]);
  expect(ours.installed()).toEqual(MAIN_PACKAGES);
});

// A quantized model rounds its activations, so a last bit that differs can become a whole step.
test.for([
  ['fp32', 'model.onnx', 1e-5],
  ['q8', 'model_quantized.onnx', 2e-2],
] as const)("MiniLM in %s gives the peer's embeddings", async ([dtype, file, limit], context) => {
  const models = await modelsWith('Xenova/all-MiniLM-L6-v2', [`onnx/${file}`], context);
  const [actual, expected] = await runBoth('embed.js', models, dtype);
  expect(actual.map(({ length }) => length)).toEqual([384, 384, 384]);
  expect(greatestDifference(actual.flat(), expected.flat())).toBeLessThan(limit);
});

test("Whisper gives the peer's transcript", async (context) => {
  const path = join(ours.folder, 'speech.wav');
  const spoken = spawnSync('espeak-ng', ['-v', 'en-us', '-s', '150', '-w', path, SPEECH]);
  context.skip(spoken.error !== undefined, 'espeak-ng is not installed');
  const paths = [
    'generation_config.json',
    'preprocessor_config.json',
    'onnx/encoder_model.onnx',
    'onnx/decoder_model_merged.onnx',
  ];
  const models = await modelsWith('Xenova/whisper-tiny.en', paths, context);
  const [actual, expected] = await runBoth('transcribe.js', models, path);
  expect(actual).toEqual(expected);
  const wordsOf = (text: string) => text.toLowerCase().match(/[a-z]+/g);
  expect(wordsOf(actual.text)).toEqual(wordsOf(SPEECH));
});

test("the one-operator models of Transformers.js give the peer's results", async () => {
  const [actual, expected] = await runBoth('operators.js');
  expect(actual).toHaveLength(9);
  for (const [position, { data, ...type }] of expected.entries()) {
    expect(actual[position]).toMatchObject(type);
    expect(greatestDifference(actual[position].data, data), type.name).toBeLessThan(1e-4);
  }
});
