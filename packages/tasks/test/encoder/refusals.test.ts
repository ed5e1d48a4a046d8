import { copyFile, mkdtemp, readFile, rm, truncate, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient } from '@tensorport/core';
import cpu from '@tensorport/cpu';
import { whyPythonCannotRun } from '@tensorport/tooling';
import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { knowsArchitecture } from '../../src/encoder/architectures.js';
import { openEncoder } from '../../src/encoder/open-encoder.js';
import { CASES } from './cases.js';
import { folderOf } from './small-models.js';

const noPython = await whyPythonCannotRun();
const client = await createClient(cpu);
const scratch = await mkdtemp(join(tmpdir(), 'encoders-'));
afterAll(() => Promise.all([client.dispose(), rm(scratch, { recursive: true })]));
beforeAll(async () => void (noPython || (await folderOf('bert'))));
beforeEach(({ skip }) => void (noPython && skip(noPython)));

const open = (folder: string, file?: string) =>
  openEncoder({ folder, file }, { client, output: ['mean'] });

async function copyOf(name: string, changes: object = {}): Promise<string> {
  const folder = await mkdtemp(join(scratch, 'model-'));
  await copyFile(
    join(await folderOf(name), 'model.safetensors'),
    join(folder, 'model.safetensors'),
  );
  await writeFile(
    join(folder, 'config.json'),
    `\ufeff${JSON.stringify({ ...CASES[name].config, ...changes })}\r\n`,
  );
  return folder;
}

it.each([
  ['bert', 160],
  ['roberta', 158],
  ['camembert', 159],
  ['mpnet', 158],
])('lets %s read %i tokens', async (name, maxLength) => {
  const folder = await copyOf(name);
  await using encoder = await open(folder);
  await using exported = await open(folder, join(await folderOf('bert'), 'last_hidden_state.onnx'));
  expect([encoder.maxLength, exported.maxLength]).toEqual([maxLength, maxLength]);
  const [row] = await encoder.run([{ tokens: new Uint32Array(maxLength).fill(5) }]);
  expect(row.every(Number.isFinite)).toBe(true);
});

it.each([
  ['bert', { model_type: 'albert' }, 'UNSUPPORTED', '"albert", but the known ones are bert,'],
  ['bert', { position_embedding_type: 'alibi' }, 'UNSUPPORTED', 'position_embedding_type'],
  ['bert', { is_decoder: true }, 'UNSUPPORTED', 'is_decoder'],
  ['bert', { hidden_act: 'mish' }, 'UNSUPPORTED', 'hidden_act'],
  ['bert', { auto_map: { AutoModel: 'own.Model' } }, 'UNSUPPORTED', 'code of its own'],
  ['bert', { num_hidden_layers: 1 }, 'UNSUPPORTED', 'bert.encoder.layer.1.'],
  ['bert', { num_hidden_layers: 3 }, 'BAD_FILE', 'bert.encoder.layer.2.'],
  ['bert', { num_hidden_layers: 1e9 }, 'LIMIT_EXCEEDED', 'num_hidden_layers'],
  ['bert', { num_attention_heads: 5 }, 'BAD_FILE', 'query.weight'],
  ['bert', { vocab_size: 97 }, 'BAD_FILE', 'word_embeddings'],
  ['roberta', { pad_token_id: 500 }, 'BAD_FILE', 'max_position_embeddings'],
  ['distilbert', { dim: '32' }, 'BAD_FILE', '"dim"'],
  ['modernbert', { rope_scaling: { type: 'linear', factor: 2 } }, 'UNSUPPORTED', 'rope_scaling'],
  ['modernbert-biases', { norm_bias: false }, 'UNSUPPORTED', 'norm.bias'],
  ['qwen3', { use_bidirectional_attention: true }, 'UNSUPPORTED', 'use_bidirectional_attention'],
  ['qwen3', { is_causal: false }, 'UNSUPPORTED', 'is_causal'],
])('refuses %s with %j', async (name, changes, code, words) => {
  await expect(open(await copyOf(name, changes))).rejects.toMatchObject({
    code,
    message: expect.stringContaining(words),
  });
});

it('refuses files that are cut short', async () => {
  const folder = await copyOf('bert');
  const file = join(folder, 'model.onnx');
  const onnx = await readFile(join(await folderOf('bert'), 'last_hidden_state.onnx'));
  await writeFile(file, onnx.subarray(0, 9000));
  await truncate(join(folder, 'model.safetensors'), 9000);
  await expect(open(folder)).rejects.toMatchObject({ code: 'BAD_FILE' });
  await expect(open(folder, file)).rejects.toMatchObject({ code: 'BAD_FILE' });
});

it.each(
  [
    null,
    [],
    'bert',
    {},
    { model_type: 't5' },
    { model_type: ['bert'] },
    { model_type: 'bert', auto_map: { AutoModel: 'own.Model' } },
  ].map((config) => [config]),
)('knows no architecture in %j', (config) => {
  expect(knowsArchitecture(config)).toBe(false);
});
