import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { hostTensor } from '@tensorport/core';
import { COMMIT, filesBelow, useHome, useHub } from '@tensorport/mock-hub';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { findModel } from '../../src/source/find.js';
import { loadModel } from '../../src/source/load.js';
import { resolveModel } from '../../src/source/resolve.js';

const json = JSON.stringify;
const config = (model_type, more = {}) => ({ 'config.json': json({ model_type, ...more }) });
const POOLING = {
  'modules.json': json([
    { path: '', type: 'sentence_transformers.models.Transformer' },
    { path: '1_Pooling', type: 'sentence_transformers.models.Pooling' },
  ]),
  '1_Pooling/config.json': '{}',
};
const TOKENIZER = { 'tokenizer.json': '{}' };
const named = (...paths) => Object.fromEntries(paths.map((path) => [path, path]));

/** Hands its first input back as `output`, which it declares with this shape. */
function graphOf(inputs, output, shape) {
  const graph = new GraphBuilder();
  const [first] = inputs.map((name) => graph.input(name, 'float32', ['batch', 'tokens']));
  graph.node('Identity', [first], [output]);
  graph.output(output, 'float32', shape);
  return graph.toModel();
}
const PLAIN = graphOf(['x'], 'y', ['batch', 'tokens']);

/** `y = x * w`, with `w = [2, 3]` at `location`. It is written by hand, from onnx.proto. */
function withExternalData(location) {
  const field = (number, ...parts) => {
    const bytes = Buffer.concat(parts.map((part) => Buffer.from(part)));
    return Buffer.concat([Buffer.from([8 * number + 2, bytes.length]), bytes]);
  };
  const port = (name) => [field(1, name), field(2, field(1, [8, 1], field(2, field(1, [8, 2]))))];
  const pair = field(13, field(1, 'location'), field(2, location));
  const graph = field(
    7,
    field(1, field(1, 'x'), field(1, 'w'), field(2, 'y'), field(4, 'Mul')),
    field(5, [8, 2, 16, 1], field(8, 'w'), pair, [112, 1]),
    field(11, ...port('x')),
    field(12, ...port('y')),
  );
  return Buffer.concat([Buffer.from([8, 8]), graph, field(8, [16, 17])]);
}

let home: string;
let snapshot: string;

beforeEach(() => {
  home = useHome();
  snapshot = join(home, 'hub/models--acme--tiny/snapshots', COMMIT);
});

function folderOf(files, name = 'local') {
  for (const [path, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name, path)), { recursive: true });
    writeFileSync(join(home, name, path), bytes);
  }
  return join(home, name);
}

const SHARDED = {
  'model.safetensors.index.json': json({ weight_map: { a: 'a.safetensors', b: 'b.safetensors' } }),
  ...named('a.safetensors', 'b.safetensors'),
};
const SPLIT = named('q4/m-Q4_K_M-00001-of-00002.gguf', 'q4/m-Q4_K_M-00002-of-00002.gguf');
const ONNX = { 'onnx/model.onnx': PLAIN };
const SAFETENSORS = named('model.safetensors');

describe.for([
  ['the hub', {}],
  ['a bare mirror', { bare: true }],
])('from %s', ([, kind]) => {
  test.for([
    [
      'safetensors',
      'text',
      { ...config('bert'), ...TOKENIZER, ...POOLING, ...SAFETENSORS },
      { ...ONNX, ...named('vocab.txt') },
      undefined,
    ],
    [
      'ONNX for another architecture',
      'text',
      { ...config('other'), ...named('vocab.txt'), ...ONNX },
      SAFETENSORS,
      'onnx/model.onnx',
    ],
    [
      'ONNX alone',
      'model',
      ONNX,
      { ...config('bert'), ...TOKENIZER, ...SAFETENSORS },
      'onnx/model.onnx',
    ],
    [
      'shards',
      'generator',
      { ...config('llama'), ...SHARDED, ...named('chat_template.jinja') },
      POOLING,
      undefined,
    ],
  ])('a name downloads %s, once', async ([, purpose, wanted, unwanted, file]) => {
    const files = { ...wanted, ...unwanted, ...named('README.md', 'pytorch_model.bin', 'm.gguf') };
    const hub = await useHub(files, kind);
    const model = await resolveModel('acme/tiny', purpose);
    expect(filesBelow(model.folder)).toEqual(Object.keys(wanted).sort());
    expect(model.file).toBe(file && join(model.folder, file));
    hub.requests.length = 0;
    expect(await resolveModel('acme/tiny', purpose)).toEqual(model);
    const folder = folderOf(files);
    expect(await resolveModel(folder, purpose)).toEqual({
      folder,
      file: file && join(folder, file),
    });
    expect(hub.requests.map(({ url }) => url)).toEqual([]);
  });

  test('loadModel brings the external data that the graph names', async () => {
    const data = Buffer.from(new Float32Array([2, 3]).buffer);
    await useHub({ 'onnx/model.onnx': withExternalData('./w/0'), 'onnx/w/0': data }, kind);
    await using model = await loadModel('acme/tiny');
    using outputs = await model.run({ x: hostTensor('float32', [2], [5, 7]) });
    expect([...(await outputs.y.read())]).toEqual([10, 21]);
  });
});

test('of several GGUFs it takes Q4_K_M, with all its parts', async () => {
  await useHub({ ...named('m-Q8_0.gguf', 'm-IQ4_XS.gguf', 'mmproj-Q4_K_M.gguf'), ...SPLIT });
  const { file } = await resolveModel('acme/tiny', 'generator');
  expect(filesBelow(snapshot)).toEqual(Object.keys(SPLIT));
  expect(relative(snapshot, file)).toBe(Object.keys(SPLIT)[0]);
});

test('a revision and a file are in the name, or in the options', async () => {
  const hub = await useHub({});
  hub.refs['refs/pr/1'] = '2'.repeat(40);
  hub.commits['2'.repeat(40)] = { ...named('a.gguf', 'b.gguf') };
  const model = await resolveModel('acme/tiny@refs/pr/1:b.gguf', 'generator');
  expect(readFileSync(model.file, 'utf8')).toBe('b.gguf');
  const options = { revision: 'refs/pr/1', file: 'b.gguf' };
  expect(await resolveModel('acme/tiny', 'generator', options)).toEqual(model);
  await expect(resolveModel('acme/tiny@v2', 'any', options)).rejects.toThrow(/revision must be/);
});

test('settings are found above an export, even if it has a tokenizer beside it', async () => {
  const files = { ...POOLING, ...TOKENIZER, ...ONNX, 'onnx/tokenizer.json': '{}' };
  await useHub(files);
  expect((await resolveModel('acme/tiny:onnx/model.onnx', 'text')).folder).toBe(snapshot);
  const folder = folderOf(files);
  const url = pathToFileURL(join(folder, 'onnx/model.onnx'));
  expect((await resolveModel(url, 'text')).folder).toBe(folder);
});

test('a path is never sent to the hub', async () => {
  const hub = await useHub();
  for (const path of ['./acme/tiny', 'x.onnx', 'a/b.gguf', 'a/b/c', '/a/b', '../a', 'acme/tiny/']) {
    await expect(resolveModel(path, 'any')).rejects.toThrow(/^NOT_FOUND: .* does not exist/);
  }
  const folder = folderOf(ONNX, 'acme/tiny');
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(home);
  onTestFinished(() => cwd.mockRestore());
  expect((await resolveModel('acme/tiny', 'model')).file).toBe(join(folder, 'onnx/model.onnx'));
  expect(hub.requests.map(({ url }) => url)).toEqual([]);
});

test('with no network, a model that lacks a listed setting is refused', async () => {
  const hub = await useHub({ ...ONNX, ...TOKENIZER, ...POOLING });
  await resolveModel('acme/tiny', 'model');
  hub.stop();
  await expect(resolveModel('acme/tiny', 'text')).rejects.toThrow(/connection failed/);
});

test("with no network, another client's download loads as it is", async () => {
  (await useHub()).stop();
  folderOf({ ...config('bert'), ...TOKENIZER, ...SAFETENSORS }, relative(home, snapshot));
  folderOf({ main: COMMIT }, 'hub/models--acme--tiny/refs');
  expect(await resolveModel('acme/tiny', 'text')).toEqual({ folder: snapshot, file: undefined });
});

const OUTSIDE = /^BAD_FILE: .*not inside its folder/;

test.for([
  ['an unknown architecture', { ...config('other'), ...SAFETENSORS }, /^UNSUPPORTED: .*"other"/],
  ['no weights but a saved model', named('model.tpm'), /^NOT_FOUND: acme\/tiny has no/],
  ['two models', named('a.gguf', 'b.gguf'), /^INVALID_ARGUMENT: .*"a.gguf", "b.gguf"/],
  ['a damaged config', { 'config.json': '{', ...SAFETENSORS }, /^BAD_FILE: .*not JSON/],
  ['data outside it', { 'model.onnx': withExternalData('../w'), w: '' }, OUTSIDE],
  ['a module outside it', { ...ONNX, 'modules.json': json([{ path: '../..' }]) }, OUTSIDE],
])('a repository with %s is refused', async ([, files, message]) => {
  const hub = await useHub(files);
  await expect(resolveModel('acme/tiny', 'any')).rejects.toThrow(message);
  expect(hub.sent.filter(([path]) => /\.(safetensors|gguf|tpm)$/.test(path))).toEqual([]);
});

const head = (type, name, more = {}) => ({
  ...config(type, { architectures: [name], ...more }),
  ...SAFETENSORS,
});
const exported = (...graph) => ({ ...TOKENIZER, 'onnx/model.onnx': graphOf(...graph) });
const TEXT = ['input_ids', 'attention_mask'];

test.for([
  ['generate', named('m.gguf')],
  ['generate', head('llama', 'LlamaForCausalLM')],
  ['generate', head('gpt2', 'GPT2LMHeadModel')],
  ['generate', exported([...TEXT, 'past_key_values.0.key'], 'logits', ['batch', 'tokens', 9])],
  ['embed', { ...head('qwen3', 'Qwen3ForCausalLM'), ...POOLING }],
  ['embed', head('bert', 'BertModel')],
  ['embed', exported(TEXT, 'last_hidden_state', ['batch', 'tokens', 4])],
  ['rerank', head('bert', 'BertForSequenceClassification', { id2label: { 0: 'a' } })],
  ['rerank', exported(TEXT, 'logits', ['batch', 1])],
  ['classify', head('bert', 'BertForSequenceClassification')],
  ['classify', exported(TEXT, 'logits', ['batch', 3])],
  ['tensors', exported([...TEXT, 'pixel_values'], 'logits', ['batch', 3])],
  ['tensors', exported(TEXT, 'logits', ['batch', 'tokens', 9])],
  ['tensors', { 'model.onnx': graphOf(TEXT, 'last_hidden_state', ['batch', 'tokens', 4]) }],
])('findModel tells %s from the files (%#)', async ([task, files]) => {
  const folder = folderOf(files);
  const file = Object.keys(files).find((path) => /\.(onnx|gguf)$/.test(path));
  const path = join(folder, file ?? '');
  const onnx = file?.endsWith('.onnx') ? path : undefined;
  expect(await findModel(folder)).toEqual({ task, path, onnx });
});

test('loadModel takes bytes as well, and passes its options on', async () => {
  await using model = await loadModel(PLAIN);
  expect(model.inputs.map(({ name }) => name)).toEqual(['x']);
  await expect(loadModel(PLAIN, { queueLimit: 0 })).rejects.toThrow(/queueLimit must be/);
  await expect(loadModel(7)).rejects.toThrow(/^INVALID_ARGUMENT/);
});
