import { readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { fetchModelFolder, HubError } from '@tensorport/hub';
import { InferenceSession, Tensor } from 'onnxruntime-node';
import { beforeEach, expect, test } from 'vitest';
import { demo, sandbox, write } from './sandbox.js';

const files = ['tokenizer.json', 'tokenizer_config.json', 'onnx/model.onnx'];
const folder = await fetchModelFolder('Xenova/all-MiniLM-L6-v2', files).catch((error) => {
  if (error instanceof HubError) return error;
  throw error;
});
beforeEach(({ skip }) => skip(folder instanceof HubError, folder.message));

/** Scores from onnxruntime-node, which is given one text at a time with no padding. */
async function referenceScores(query, lines) {
  const json = (name) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
  const tokenizer = new Tokenizer(json('tokenizer.json'), json('tokenizer_config.json'));
  const session = await InferenceSession.create(join(folder, 'onnx/model.onnx'));
  const row = (values) => new Tensor('int64', values.map(BigInt), [1, values.length]);

  const sums = [];
  for (const text of [query, ...lines]) {
    const words = tokenizer.encode(text, { add_special_tokens: false }).ids;
    const ids = [101, ...words.slice(0, 510), 102];
    const { last_hidden_state } = await session.run({
      input_ids: row(ids),
      attention_mask: row(ids.map(() => 1)),
      token_type_ids: row(ids.map(() => 0)),
    });
    const sum = new Array(384).fill(0);
    for (const [index, value] of last_hidden_state.data.entries()) sum[index % 384] += value;
    sums.push(sum);
  }
  await session.release();

  const dot = (a, b) => a.reduce((total, value, index) => total + value * b[index], 0);
  const [wanted, ...others] = sums;
  return others.map((sum) => dot(wanted, sum) / Math.sqrt(dot(wanted, wanted) * dot(sum, sum)));
}

async function expectBestLines({ status, stdout, stderr }, query, lines, top) {
  expect(status, stderr).toBe(0);
  const printed = [...stdout.matchAll(/^ *(-?\d\.\d+) +(\d+) {2}(.*)$/gm)];
  const expected = (await referenceScores(query, lines))
    .map((score, index) => ({ score, number: index + 1, text: lines[index] }))
    .filter(({ text }) => text !== '')
    .sort((a, b) => b.score - a.score)
    .slice(0, top);

  expect(printed.map((match) => Number(match[2]))).toEqual(expected.map(({ number }) => number));
  for (const [rank, [, score, , text]] of printed.entries()) {
    expect(Math.abs(Number(score) - expected[rank].score)).toBeLessThan(1e-4);
    expect(text.slice(0, 200)).toBe(expected[rank].text.slice(0, 200));
  }
}

const facts = readFileSync(join(import.meta.dirname, '../facts.txt'), 'utf8').split('\n');

test('with no arguments, it finds what onnxruntime-node finds', async () => {
  const result = demo([]);
  await expectBestLines(result, /"(.+)"/.exec(result.stdout)?.[1], facts, 5);
  expect(result.stderr).toBe('');
});

test('lines of any length score as they do alone, with a model in a local folder', async () => {
  const lines = [
    'Bread',
    '',
    facts.slice(0, 3).join(' '),
    'Crème brûlée, 寿司 and 🍞',
    'yeast '.repeat(30).trim(),
    'dough '.repeat(31).trim(),
    [...facts, ...facts].filter(Boolean).join(' '),
  ];
  write('notes.txt', lines.join('\r\n'));
  write('flat/tokenizer.json', readFileSync(join(folder, 'tokenizer.json')));
  symlinkSync(join(folder, 'onnx/model.onnx'), join(sandbox, 'flat/model.onnx'));

  const result = demo(['baking', 'notes.txt', '--model', 'flat', '--top', '100']);
  await expectBestLines(result, 'baking', lines, 100);
  expect(result.stderr).toMatch(/^note: .* 512 tokens/);
});

test('a model file that is cut short gets one message', () => {
  write('cut/tokenizer.json', readFileSync(join(folder, 'tokenizer.json')));
  write('cut/model.onnx', readFileSync(join(folder, 'onnx/model.onnx')).subarray(0, 100_000));
  const { status, stderr } = demo(['--model', 'cut']);
  expect(stderr).toMatch(/^error: BAD_FILE: .*model\.onnx.*\n$/);
  expect(status).toBe(1);
});

test.for([
  ['notes.txt', /^error: NOT_FOUND: .*tokenizer\.json.*\n$/],
  ['tokenizer.json', /^error: BAD_FILE: .*tokenizer\.json.*\n$/],
])('a model beside HTML in %s, and no tokenizer, gets one message', ([name, message]) => {
  const model = dirname(write(`with-${name}/${name}`, '<html>\n<body>'));
  symlinkSync(join(folder, 'onnx/model.onnx'), join(model, 'model.onnx'));
  const { status, stderr } = demo(['--model', model]);
  expect(stderr).toMatch(message);
  expect(status).toBe(1);
});
