import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { smolFolder } from '@tensorport/chat-kit';
import { cachedFolder, runPython, whyPythonCannotRun } from '@tensorport/tooling';
import { beforeAll, describe, expect, test } from 'vitest';
import { openTokenizer } from '../../src/text/open-tokenizer.js';
import { folderOf } from './files.js';
import { awkwardTexts, decode } from './texts.js';

const reason = await whyPythonCannotRun();
const ADDED = [
  '<s>',
  '</s>',
  '<|end|>',
  '<mask>',
  '<think>',
  '<soft>',
  'alone',
  '<|im_end|>',
  '<|endoftext|>',
];
const texts = awkwardTexts(1000, ADDED);

describe.skipIf(reason)(`beside transformers${reason ? ` (${reason})` : ''}`, () => {
  let root: string;

  beforeAll(async () => {
    const script = new URL('write_tokenizers.py', import.meta.url);
    root = await cachedFolder({
      name: 'tokenizers',
      key: [readFileSync(script, 'utf8'), texts],
      async make(target) {
        mkdirSync(target);
        writeFileSync(join(target, 'texts.json'), JSON.stringify(texts));
        await runPython('exporters', script, [target, await smolFolder()]);
      },
    });
  });

  test.each([
    ...['smol', 'gpt2', 'qwen2', 'llama3', 'falcon', 'behaviors', 'llama2', 'mistral', 'gemma'],
    ...['unknowns', 'unigram', 'wordpiece', 'GPT2Tokenizer', 'Qwen2Tokenizer'],
  ])('%s gives the same tokens and texts', async (name) => {
    const folder = join(root, name);
    const expected = JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8'));
    await using tokenizer = await openTokenizer({ folder }, {});
    for (const [index, text] of texts.entries()) {
      const tokens = await tokenizer.encode(text);
      expect(tokens, JSON.stringify(text)).toEqual(expected.tokens[index]);
      expect(decode(tokenizer.vocabulary, tokens), JSON.stringify(text)).toBe(
        expected.texts[index],
      );
    }
  });
});

const MODEL = { type: 'BPE', vocab: { b: 1, a: 0, '"': 2, ab: 4 }, merges: ['a b'] };
const SMALL = {
  added_tokens: [{ id: 5, content: '<e>', special: true }],
  decoder: { type: 'Fuse' },
  model: MODEL,
};
const CHAT = { messages: [{ role: 'user', content: '' }] };

describe('a folder', () => {
  test('may have a byte order mark, CRLF, escapes, and numbers out of order', async () => {
    const json = JSON.stringify(SMALL, null, 1).replace('"ab"', '"a\\u0062"');
    const folder = folderOf({
      'tokenizer.json': `\ufeff${json.replaceAll('\n', '\r\n')}`,
      'tokenizer_config.json': '\ufeff{ "eos_token": { "content": "<e>" } }',
      'chat_template.jinja': '\ufeff{% if true %}\r\nb{{ eos_token }}{% endif %}\r\n',
    });
    await using tokenizer = await openTokenizer({ folder }, {});
    expect(await tokenizer.encode('ba"ab<e>')).toEqual([1, 0, 2, 4, 5]);
    expect(await tokenizer.encodeChat(CHAT)).toEqual([1, 5]);
    expect(decode(tokenizer.vocabulary, [4, 3, 5, 6, 2])).toBe('ab"');
  });

  test('ends a reply with the tokens of each of its files', async () => {
    const folder = folderOf({
      'tokenizer.json': SMALL,
      'tokenizer_config.json': { eos_token: '<e>' },
      'generation_config.json': { eos_token_id: [0, 99, -1] },
      'config.json': { eos_token_id: null, text_config: { eos_token_id: 1 } },
      'genai_config.json': { model: { eos_token_id: [2, 0] } },
    });
    await using tokenizer = await openTokenizer({ folder }, {});
    expect(tokenizer.vocabulary.endTokens).toEqual([0, 1, 2, 5]);
  });

  const named = [
    { name: 'tool_use', template: 'b' },
    { name: 'default', template: 'a' },
  ];

  test.each([
    [{ 'tokenizer_config.json': { chat_template: named } }],
    [
      {
        'chat_template.json': { chat_template: named },
        'tokenizer_config.json': { chat_template: 'ab' },
      },
    ],
    [{ 'chat_template.jinja': 'a', 'additional_chat_templates/tool_use.jinja': 'b' }],
  ])('has a template for tools in %j', async (files) => {
    const folder = folderOf({ 'tokenizer.json': SMALL, ...files });
    await using tokenizer = await openTokenizer({ folder }, {});
    expect(tokenizer.chatTemplate).toBe('b');
    expect(await tokenizer.encodeChat(CHAT)).toEqual([0]);
    expect(await tokenizer.encodeChat({ ...CHAT, tools: [{ name: 'f' }] })).toEqual([1]);
  });

  const withModel = (fields) => ({
    'tokenizer.json': { ...SMALL, model: { ...MODEL, ...fields } },
  });
  const withStage = (fields) => ({ 'tokenizer.json': { ...SMALL, ...fields } });

  test.each([
    ['NOT_FOUND', /neither tokenizer.json/, {}],
    ['UNSUPPORTED', /tokenizer.model/, { 'tokenizer.model': 'x' }],
    ['BAD_FILE', /Git LFS/, { 'tokenizer.json': 'version https://git-lfs.github.com/spec/v1' }],
    ['BAD_FILE', /no regular file/, { 'tokenizer.json/a': '' }],
    ['BAD_FILE', /not JSON/, { 'tokenizer.json': Buffer.of(0xff) }],
    ['BAD_FILE', /not JSON/, { 'tokenizer.json': '['.repeat(1e6) }],
    ['BAD_FILE', /"model"/, { 'tokenizer.json': {} }],
    ['BAD_FILE', /empty/, withModel({ vocab: {} })],
    ['BAD_FILE', /number/, withModel({ vocab: { a: -1 } })],
    ['BAD_FILE', /two tokens/, withModel({ vocab: { a: 1, b: 1 } })],
    ['BAD_FILE', /merge/, withModel({ merges: ['ab'] })],
    ['BAD_FILE', /model/, withModel({ merges: 5 })],
    ['LIMIT_EXCEEDED', /limit is/, withModel({ vocab: { a: 4e9 } })],
    ['LIMIT_EXCEEDED', /limit is/, withStage({ added_tokens: [{ id: 4e9, content: 'x' }] })],
    ['UNSUPPORTED', /Novel/, withStage({ normalizer: { type: 'Novel' } })],
    ['UNSUPPORTED', /Novel/, withStage({ pre_tokenizer: { type: 'Novel' } })],
    [
      'BAD_FILE',
      /pre_tokenizer/,
      withStage({
        pre_tokenizer: { type: 'Split', behavior: 'Isolated', pattern: { Regex: '(' } },
      }),
    ],
    ['BAD_FILE', /not JSON/, { ...withStage({}), 'tokenizer_config.json': '{' }],
    ['BAD_FILE', /eos_token_id/, { ...withStage({}), 'config.json': { eos_token_id: 'x' } }],
    ['BAD_FILE', /no pair/, { 'vocab.json': { a: 0 }, 'merges.txt': '#version: 0.2\r\naa\r\n' }],
  ])('is %s with %s', async (code, message, files) => {
    const opening = openTokenizer({ folder: folderOf(files) }, {});
    await expect(opening).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  });
});
