import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cachedFolder, runPython, whyPythonCannotRun } from '@tensorport/tooling';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { openPassageTokenizer } from '../../src/text/passages/open-passage-tokenizer.js';
import { Thread } from '../../src/threads/thread.js';
import { folderOf } from './files.js';
import { awkwardTexts } from './texts.js';

const reason = await whyPythonCannotRun();
const EXTRA = [
  '[SEP]',
  '[MASK]',
  '[sep]',
  '</s>',
  '<mask>',
  'ΟΔΟΣ',
  'x'.repeat(101),
  'ｶﾞ',
  'กำ',
  '～',
];
const texts = awkwardTexts(600, EXTRA);
const words = (count) => Array.from({ length: count }, (_, at) => `w${at}`).join(' ');
const long = [words(3), words(9), words(700), words(900), '中文没有空格'.repeat(400)];
const pairs = [
  ...texts.slice(-120).map((text, at) => [texts[at * 5], text]),
  ...long.flatMap((first) => [...long, ''].map((second) => [first, second])),
];
const given = { lengths: [24, 65], passages: [...texts, ...long, ...pairs] };
const open = (folder, lowercases = false) => openPassageTokenizer(folder, { lowercases });

describe.skipIf(reason)(`beside transformers${reason ? ` (${reason})` : ''}`, () => {
  let root: string;

  beforeAll(async () => {
    const script = new URL('write_passages.py', import.meta.url);
    root = await cachedFolder({
      name: 'passages',
      key: [readFileSync(script, 'utf8'), given],
      async make(target) {
        mkdirSync(target);
        writeFileSync(join(target, 'given.json'), JSON.stringify(given));
        await runPython('exporters', script, [target]);
      },
    });
  });

  test.each(['uncased', 'cased', 'mpnet', 'roberta', 'xlm-roberta'])(
    '%s frames and cuts alike',
    async (name) => {
      const expected = JSON.parse(readFileSync(join(root, name, 'expected.json'), 'utf8'));
      await using tokenizer = await open(join(root, name));
      const found = await Promise.all(
        given.lengths.map((length) => tokenizer.encode(given.passages, length)),
      );
      for (const [at, { tokens, types, truncated }] of found.flat().entries()) {
        const passage = JSON.stringify(given.passages[at % given.passages.length]).slice(0, 200);
        expect.soft([[...tokens], [...types], truncated], passage).toEqual(expected[at]);
      }
    },
  );
});

describe('passages', () => {
  const files = {
    'vocab.txt': '\ufeff[UNK]\r\n[CLS]\r\n[SEP]\r\na\r\n##b\r\nA\r\n',
    'tokenizer_config.json': { do_lower_case: false },
  };

  test('may be lowercased, but for their special tokens', async () => {
    await using tokenizer = await open(folderOf(files), true);
    const [{ tokens }] = await tokenizer.encode(['AB [SEP] c'], 9);
    expect([...tokens]).toEqual([1, 3, 4, 2, 0, 2]);
  });

  test('of many callers share a message, and an abort leaves the others alone', async () => {
    await using tokenizer = await open(folderOf(files));
    using call = vi.spyOn(Thread.prototype, 'call');
    const controller = new AbortController();
    const aborted = tokenizer.encode(['A'], 99, controller.signal);
    const calls = Array.from({ length: 64 }, (_, at) => tokenizer.encode(['a '.repeat(at)], 99));
    controller.abort(new Error('stop'));
    await expect(aborted).rejects.toThrow('stop');
    const lengths = (await Promise.all(calls)).map(([{ tokens }]) => tokens.length);
    expect(lengths).toEqual(calls.map((_, at) => at + 2));
    expect(call).toHaveBeenCalledTimes(1);
  });

  test('are read up to a limit, and count as cut past it', async () => {
    await using tokenizer = await open(folderOf(files));
    const found = await tokenizer.encode(
      [`${' '.repeat(2 ** 20 - 1)}a`, `A${' '.repeat(2 ** 25)}a`],
      9,
    );
    expect(found.map(({ tokens, truncated }) => [[...tokens], truncated])).toEqual([
      [[1, 3, 2], false],
      [[1, 5, 2], true],
    ]);
  });

  test('may be a huge run of marks, or one huge word', async () => {
    await using tokenizer = await open(folderOf({ ...files, 'tokenizer_config.json': {} }));
    const found = await tokenizer.encode(
      [`a${'\u0301\u0316'.repeat(500_000)}b`, 'a'.repeat(1e6)],
      9,
    );
    expect(found.map(({ tokens }) => [...tokens])).toEqual([
      [1, 3, 4, 2],
      [1, 0, 2],
    ]);
  });

  test('need a token for unknown words', async () => {
    await expect(open(folderOf({ 'vocab.txt': 'a\n' }))).rejects.toMatchObject({
      code: 'BAD_FILE',
    });
  });
});
