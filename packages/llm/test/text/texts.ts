// Texts on which tokenizers tend to differ.

import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { PieceDecoder } from '../../src/text/pieces.js';
import type { Vocabulary } from '../../src/text/tokenizer.js';

const PARTS = [
  ...[' ', ' ', '  ', '     ', '\n', '\n\n', '\r\n', '\t', ' \n ', '\v', '\f'],
  ...['\u00a0', '\u0085', '\u2003', '\u2028', '\u3000', '\ufeff', '\u200b', '\u2581'],
  ...['\0', '\x04', '\x1b', '\x1c', '\x7f', '\u00ad', '\ufffd', '\ufdd0', '\ue000', '\u{10ffff}'],
  ...[
    'the',
    'Hello',
    'WORLD',
    'camelCase',
    'a',
    'I',
    "'s",
    "'LL",
    "'re",
    "n't",
    '’s',
    'ſ',
    'ǅ',
    'İ',
  ],
  ...['1', '23', '456', '1234567', '3.14', '½', '²', '٣٤', '１２', 'Ⅷ'],
  ...['😀', '👨‍👩‍👧', '🇩🇪', '❤️', '𝐀', '𠀀', '中文', 'ひらカタ', '한국어', 'ไทย', 'हिन्दी', 'عربى'],
  ...[
    'Привет',
    'αβΓ',
    'ქართ',
    'հայ',
    'é',
    'e\u0301',
    '\u0308',
    'ﬁ',
    'Ａ',
    '。',
    '，',
    '…',
    '“',
    '€',
    '±',
  ],
  ...[
    '.',
    ',',
    '!?',
    '...',
    '(',
    ')',
    '/',
    '//',
    '\\',
    '$',
    '+',
    '<',
    '>',
    '=',
    '^',
    '~',
    '|',
    '`',
    '_',
    '-',
  ],
  ...['"', "'", '#', '{}', '<0x0A>', '<s', 'im_end|>', '__proto__', 'constructor'],
];

/** Each part and each of `extra` alone, then `count` seeded mixtures, and a few long ones. */
export function awkwardTexts(count: number, extra: readonly string[] = []): string[] {
  const random = xoroshiro128plus(7);
  const parts = [...PARTS, ...extra];
  const mixture = (length: number): string =>
    Array.from({ length }, () => {
      const isSpace = uniformInt(random, 0, 4) === 0;
      return parts[uniformInt(random, 0, isSpace ? 8 : parts.length - 1)];
    }).join('');
  const mixtures = Array.from({ length: count }, () => mixture(uniformInt(random, 2, 12)));
  const long = [mixture(2000), 'the other one,  '.repeat(300), 'ab'.repeat(900), ' '.repeat(1500)];
  return ['', ...parts, ...mixtures, ...long];
}

export function decode(
  vocabulary: Vocabulary,
  tokens: readonly number[],
  startsText = true,
): string {
  const decoder = new PieceDecoder(vocabulary, { startsText });
  return tokens.map((token) => decoder.next(token)).join('') + decoder.end();
}
