import { rmSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openTokenizer } from '../../src/text/open-tokenizer.js';
import { PieceDecoder } from '../../src/text/pieces.js';
import { BYTE_KEYS, folderOf, ggufOf, LETTERS } from './files.js';

const open = (keys = {}, options = {}) =>
  openTokenizer({ gguf: ggufOf({ ...BYTE_KEYS, ...keys }) }, options);
const PAIRS = {
  tokens: [...LETTERS, 'aa', 'aaaa'],
  merges: ['a a', 'aa aa'],
  token_type: undefined,
};

test.each([
  ['NOT_FOUND', /no tokenizer/, { model: 'none' }],
  ['UNSUPPORTED', /"rwkv".*gpt2/, { model: 'rwkv' }],
  ['UNSUPPORTED', /"novel".*llama-bpe/, { pre: 'novel' }],
  ['BAD_FILE', /pre/, { pre: 4 }],
  ['BAD_FILE', /tokens" is missing/, { tokens: undefined }],
  ['BAD_FILE', /STRING/, { tokens: Int32Array.of(1) }],
  ['BAD_FILE', /empty/, { tokens: [] }],
  ['BAD_FILE', /merges" is missing/, { merges: undefined }],
  ['BAD_FILE', /no pair/, { merges: ['ab'] }],
  ['BAD_FILE', /1 elements for 259/, { token_type: Int32Array.of(1) }],
  ['BAD_FILE', /NaN/, { model: 'llama', scores: new Float32Array(259).fill(Number.NaN) }],
  ['BAD_FILE', /bos_token_id/, { bos_token_id: 'x' }],
  ['BAD_FILE', /add_bos_token/, { add_bos_token: 1 }],
])('a GGUF is %s with %s', async (code, message, keys) => {
  await expect(open(keys)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
});

test('a merge whose result is no token is BAD_FILE, and never a lost word', async () => {
  await using tokenizer = await open({ merges: ['a b'] });
  await expect(tokenizer.encode('ab')).rejects.toMatchObject({ code: 'BAD_FILE' });
});

test('a megabyte with no spaces is one word', async () => {
  await using tokenizer = await open(PAIRS);
  const tokens = await tokenizer.encode('a'.repeat(2 ** 20 + 3));
  expect(tokens.join()).toBe(`${'257,'.repeat(2 ** 18)}256,97`);
});

test('a text may have as many tokens as its limit', async () => {
  await using tokenizer = await open(PAIRS, { chatTemplate: '{{ messages[0].content }}' });
  const refused = { code: 'LIMIT_EXCEEDED' };
  expect(await tokenizer.encode('a'.repeat(4000), undefined, 1000)).toHaveLength(1000);
  await expect(tokenizer.encode('a'.repeat(4001), undefined, 1000)).rejects.toMatchObject(refused);
  const messages = [{ role: 'user', content: 'a b '.repeat(1e6) }];
  await expect(tokenizer.encodeChat({ messages }, undefined, 1000)).rejects.toMatchObject(refused);
  await expect(tokenizer.encode('a'.repeat(2 ** 23 + 1))).rejects.toMatchObject(refused);
});

test('a pattern that never ends is stopped, and the next thread needs no file', async () => {
  const folder = folderOf({
    'tokenizer.json': {
      pre_tokenizer: { type: 'Split', behavior: 'Isolated', pattern: { Regex: '(a*)*b' } },
      model: { type: 'BPE', vocab: { a: 0, b: 1 }, merges: [] },
    },
  });
  await using tokenizer = await openTokenizer({ folder }, {});
  rmSync(folder, { recursive: true });
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const refusal = expect(tokenizer.encode('a'.repeat(100))).rejects.toMatchObject({
    code: 'LIMIT_EXCEEDED',
  });
  await vi.advanceTimersByTimeAsync(60_000);
  await refusal;
  expect(await tokenizer.encode('ab')).toEqual([0, 1]);
});

test('an abort gives its reason, and disposal DISPOSED', async () => {
  const controller = new AbortController();
  const { signal } = controller;
  const tokenizer = await open();
  const aborted = Promise.allSettled([open({}, { signal }), tokenizer.encode('a', signal)]);
  controller.abort('stop');
  expect((await aborted).map(({ reason }) => reason)).toEqual(['stop', 'stop']);
  expect(await tokenizer.encode('a')).toEqual([97]);
  await tokenizer[Symbol.asyncDispose]();
  await expect(tokenizer.encode('a')).rejects.toMatchObject({ code: 'DISPOSED' });
});

test('a piece never splits a character', async () => {
  await using tokenizer = await open();
  const decoder = new PieceDecoder(tokenizer.vocabulary, { startsText: true });
  const tokens = [0xef, 0xbb, 0xbf, 0xf0, 0x9f, 256, 0x98, 9999, 0x80, 0xff, 0xc3];
  const pieces = [...tokens.map((token) => decoder.next(token)), decoder.end()];
  expect(pieces).toEqual(['', '', '\ufeff', '', '', '', '', '', '😀', '\ufffd', '', '\ufffd']);
});

test.each([
  [true, ['', '', ' ']],
  [false, ['', ' ', ' ']],
])('with startsText %s, the first space is dropped or not', async (startsText, expected) => {
  await using tokenizer = await open({
    model: 'llama',
    tokens: ['<s>', '▁'],
    token_type: Int32Array.of(3, 1),
  });
  const decoder = new PieceDecoder(tokenizer.vocabulary, { startsText });
  expect([0, 1, 1].map((token) => decoder.next(token))).toEqual(expected);
});
