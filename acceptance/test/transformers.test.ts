import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { exportToOnnx, forTransformersJs, smolFolder } from '@tensorport/chat-kit';
import { whyPythonCannotRun } from '@tensorport/tooling';
import { beforeAll, expect, test } from 'vitest';
import { AppPair, expectClose, minilmFolder, SPEECH, whisperFolder, wordsOf } from './app-pair.js';
import { MAIN_PACKAGES } from './main-job.js';

const LIBRARY = '@huggingface/transformers';

let apps: AppPair;

beforeAll(async () => {
  apps = await AppPair.install({ [LIBRARY]: '4.3.2' });
});

test('the override takes the place of onnxruntime-node, and brings the CPU backend', () => {
  const modules = join(apps.ours.folder, 'node_modules');
  const manifest = readFileSync(join(modules, 'onnxruntime-node/package.json'), 'utf8');
  expect(JSON.parse(manifest).name).toBe('@tensorport/onnxruntime-compat');
  const files = readdirSync(modules, { recursive: true, encoding: 'utf8' });
  expect(files.filter((path) => /libonnxruntime|onnxruntime_binding/.test(path))).toEqual([]);
  expect(apps.ours.installed()).toEqual(MAIN_PACKAGES);
});

// A quantized model rounds its activations, so a last bit that differs can become a whole step.
test.for([
  ['fp32', 'model.onnx', 1e-5],
  ['q8', 'model_quantized.onnx', 2e-2],
] as const)("MiniLM in %s gives the peer's embeddings", async ([dtype, file, limit], context) => {
  const [actual, expected] = await apps.run(
    'embed.js',
    LIBRARY,
    await minilmFolder(file, context),
    dtype,
  );
  expect(actual.map(({ length }) => length)).toEqual([384, 384, 384]);
  expectClose(actual, expected, limit);
});

test("Whisper gives the peer's transcript", async (context) => {
  const args = [await whisperFolder(context), await apps.speech(context)];
  const [actual, expected] = await apps.run('transcribe.js', LIBRARY, ...args);
  expect(actual).toEqual(expected);
  expect(wordsOf(actual.text)).toEqual(wordsOf(SPEECH));
});

test.for(['genai', 'optimum'] as const)(
  "SmolLM2 at 4 bits from %s gives the peer's text",
  { timeout: 900_000 },
  async (exporter, { skip }) => {
    const obstacle = await whyPythonCannotRun();
    skip(obstacle !== undefined, obstacle);
    const model = await forTransformersJs(await exportToOnnx(await smolFolder(), exporter, 'q4'));
    const [actual, expected] = await apps.run('chat.js', model);
    expect(actual).toEqual(expected);
    expect(actual).toContain('Paris');
  },
);

test("the one-operator models of Transformers.js give the peer's results", async () => {
  const [actual, expected] = await apps.run('operators.js');
  expect(actual).toHaveLength(9);
  for (const [position, { data, ...type }] of expected.entries()) {
    expect(actual[position]).toMatchObject(type);
    expectClose(actual[position].data, data, 1e-4);
  }
});
