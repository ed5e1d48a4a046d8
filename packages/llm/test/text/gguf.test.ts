import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { nodeLlamaCpp, smolGguf, whyNoLlamaCpp } from '@tensorport/chat-kit';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { SPLITTINGS } from '../../src/text/gguf/splitting.js';
import { openTokenizer } from '../../src/text/open-tokenizer.js';
import { BYTE_KEYS, ggufOf, LETTERS } from './files.js';
import { awkwardTexts, decode } from './texts.js';

const reason = await whyNoLlamaCpp();
const COUNT = 200;

/** What is used of node-llama-cpp's model. */
interface Peer extends AsyncDisposable {
  readonly tokens: { readonly bos: number; readonly shouldPrependBosToken: boolean };
  tokenize(text: string, withSpecials: boolean): number[];
  detokenize(tokens: number[], withSpecials: boolean): string;
  isEogToken(token: number): boolean;
}

describe.skipIf(reason)(`beside llama.cpp${reason ? ` (${reason})` : ''}`, () => {
  let llama: { loadModel(options: object): Promise<Peer>; dispose(): Promise<void> };
  let models: string;

  beforeAll(async () => {
    const folder = await nodeLlamaCpp();
    const { getLlama } = await import(pathToFileURL(join(folder, 'index.js')).href);
    llama = await getLlama({ gpu: false, build: 'never', logLevel: 'disabled' });
    models = join(folder, 'source/models');
  });
  afterAll(() => llama?.dispose());

  async function compare(gguf: string): Promise<void> {
    await using tokenizer = await openTokenizer({ gguf }, {});
    await using peer = await llama.loadModel({ modelPath: gguf, vocabOnly: true });
    const { vocabulary } = tokenizer;
    const specials = [...vocabulary.specials.values()];
    const extra = [...specials.slice(0, 4), ...specials.slice(-2), '\ud800', '\udc00x'];
    const start = peer.tokens.shouldPrependBosToken ? [peer.tokens.bos] : [];
    for (const text of awkwardTexts(COUNT, extra)) {
      const expected = [...start, ...peer.tokenize(text, true)];
      expect(await tokenizer.encode(text), JSON.stringify(text)).toEqual(expected);
    }
    const all = Array.from(vocabulary.ends.keys());
    expect(vocabulary.endTokens).toEqual(all.filter((token) => peer.isEogToken(token)));
    // Between two letters, llama.cpp's tidying of spaces leaves a token alone.
    const letter = peer.tokenize('1a', false).at(-1);
    for (const token of all.filter(
      (each) => each < 300 || each % 37 === 0 || each > all.length - 300,
    )) {
      const ours = decode(vocabulary, [letter, token, letter]);
      if (/ [.,!?']/.test(ours)) continue;
      expect(ours, `token ${token}`).toBe(peer.detokenize([letter, token, letter], false));
    }
  }

  test.each([
    ...[
      'llama-spm',
      'phi-3',
      'baichuan',
      'gemma-4',
      'llama-bpe',
      'qwen2',
      'gpt-2',
      'gpt-neox',
      'mpt',
    ],
    ...['falcon', 'starcoder', 'deepseek-coder', 'deepseek-llm'],
  ])('the vocabulary of %s gives the same tokens, texts and ends', (name) =>
    compare(join(models, `ggml-vocab-${name}.gguf`)),
  );

  test('so does SmolLM2', async () => compare(await smolGguf('q4_0')));

  test('so does SentencePiece with no space in front, and tokens that hold spaces', async () => {
    const bytes = LETTERS.map(
      (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`,
    );
    const words = [
      '▁',
      'a',
      '1',
      'e',
      'o',
      't',
      'h',
      'th',
      'the',
      '▁o',
      'e▁',
      'e▁o',
      '▁▁',
      'ab',
      'b',
      'ba',
    ];
    const tokens = ['<unk>', '<bos>', '<eos>', '\n\n', '  ', ...bytes, ...words];
    const gguf = ggufOf({
      model: 'llama',
      tokens,
      scores: Float32Array.from(tokens, (_, token) => -(token % 3)),
      token_type: Int32Array.of(2, 3, 3, 4, 4, ...bytes.map(() => 6), ...words.map(() => 1)),
      add_space_prefix: false,
    });
    await compare(gguf);
  });

  /** Any two bytes that meet in the texts may merge, so that a word's end shows. */
  function pairingKeys(texts: readonly string[]): object {
    const pairs = new Set<string>();
    for (const bytes of texts.map((text) => Buffer.from(text))) {
      for (let at = 1; at < bytes.length; at++)
        pairs.add(`${LETTERS[bytes[at - 1]]} ${LETTERS[bytes[at]]}`);
    }
    // Those that cross from one character to the next come first.
    const isInside = (pair: string): number => Number(LETTERS.indexOf(pair[2]) >> 6 === 2);
    const merges = [...pairs].sort((a, b) => isInside(a) - isInside(b));
    const tokens = [
      ...BYTE_KEYS.tokens,
      'the',
      'Hello',
      ...merges.map((pair) => pair.replace(' ', '')),
    ];
    return {
      ...BYTE_KEYS,
      tokens,
      merges,
      token_type: Int32Array.from(tokens, (_, token) => BYTE_KEYS.token_type[token] ?? 1),
    };
  }

  const byteLevel = [...SPLITTINGS].filter(([, { marksSpaces }]) => !marksSpaces);
  const families = new Map(byteLevel.map(([name, splitting]) => [splitting, name]));

  test.each([...families.values()])('the splitting %s cuts the same words', async (pre) => {
    const texts = awkwardTexts(COUNT);
    const gguf = ggufOf({ ...pairingKeys(texts), pre });
    await using tokenizer = await openTokenizer({ gguf }, {});
    await using peer = await llama.loadModel({ modelPath: gguf, vocabOnly: true });
    const start = peer.tokens.shouldPrependBosToken ? [peer.tokens.bos] : [];
    for (const text of texts) {
      expect(await tokenizer.encode(text), JSON.stringify(text)).toEqual([
        ...start,
        ...peer.tokenize(text, true),
      ]);
    }
  });
});
