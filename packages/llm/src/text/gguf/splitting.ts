// What each name in `tokenizer.ggml.pre` stands for. Where llama.cpp's expression is looser than the
// model's own, as in taking only ASCII for upper case, these follow llama.cpp.

import {
  anyOf,
  ENDING,
  GPT2_WORDS,
  gpt4Words,
  LEAD,
  LINE_ENDS,
  SIGNS,
  SPACES,
} from '../encoding/patterns.js';

export interface Splitting {
  /** Each cuts the words that the one before it has left. */
  readonly patterns: readonly string[];
  readonly wholeWords?: boolean | 'newlines';
  /** Unless a key says otherwise. */
  readonly addsStart?: boolean;
  /** Whether tokens are spelled as SentencePiece's are, and not in GPT-2's alphabet. */
  readonly marksSpaces?: boolean;
}

const DIGIT = '\\p{N}';
const THREE_DIGITS = '\\p{N}{1,3}';
const LINE_BREAK = '[\\r\\n]';
const LINES = '[^\\n]+|\\n+';
const DEEPSEEK_SCRIPTS = '(?:(?!\\s)[\\u0800-\\u9fa5\\uac00-\\ud7ff])+';
/** The letters that have a case, less those that DeepSeek's list leaves out. */
const DEEPSEEK_LETTER =
  '(?:(?![\\u0560-\\u0588\\u10c7-\\u10ff\\u1c80-\\u1c8f\\u2d00-\\u2d2d\\ua790-\\uab6f\\u{10570}-\\u{105bc}\\u{10d50}-\\u{10d85}\\u{16e40}-\\u{1dfff}])\\p{LC})';
const BLOOM_WORDS = ' ?[^\\s()|.,!?…。，、।۔،]+';

/** GPT-4o's expression, which starts a word at a capital. */
function casedWords(ending: string, number: string): string {
  const [upper, lower] = ['[^\\P{L}a-z]', '[^\\P{L}A-Z]'];
  const words = [`${upper}*${lower}+`, `${upper}+${lower}*`].map((word) => LEAD + word + ending);
  return anyOf(...words, number, `${SIGNS}[\\r\\n/]*`, LINE_ENDS, SPACES);
}

const FAMILIES: readonly (readonly [names: string, Splitting])[] = [
  ['default', { patterns: ['[\\p{P}$+<=>^~|]+', GPT2_WORDS, '\\p{N}+', '[0-9]{3}'] }],
  [
    `gpt-2 phi-2 mpt olmo jais trillion gigachat mellum exaone4 a.x-4.0 granite-docling jina-es jina-de`,
    { patterns: [GPT2_WORDS] },
  ],
  [
    'smollm starcoder refact command-r codeshell exaone minerva-7b mellum2',
    { patterns: [DIGIT, GPT2_WORDS] },
  ],
  ['falcon', { patterns: ['[\\p{P}$+<=>^~|`]+', GPT2_WORDS, '[0-9]{3}'] }],
  [
    'llama-bpe llama3 llama-v3 falcon3 falcon-h1 pixtral midm-2.0 lfm2 jina-v5-nano',
    { patterns: [gpt4Words(THREE_DIGITS)], wholeWords: true, addsStart: true },
  ],
  ['dbrx smaug-bpe glm4 chatglm-bpe', { patterns: [gpt4Words(THREE_DIGITS)] }],
  [
    `qwen2 deepseek-r1-qwen stablelm2 megrez kormo f2llmv2 hunyuan solar-open grok-2 bailingmoe
     bailingmoe2 llada-moe`,
    { patterns: [gpt4Words(DIGIT)] },
  ],
  [
    'qwen35',
    {
      patterns: [
        anyOf(
          ENDING,
          `${LEAD}[\\p{L}\\p{M}]+`,
          DIGIT,
          ' ?[^\\s\\p{L}\\p{M}\\p{N}]+[\\r\\n]*',
          LINE_ENDS,
          SPACES,
        ),
      ],
    },
  ],
  ['seed-coder', { patterns: [anyOf(ENDING, `${LEAD}\\p{L}+`, DIGIT, SIGNS, LINE_ENDS, SPACES)] }],
  ['minicpm5', { patterns: [THREE_DIGITS, gpt4Words('\\p{N}+')], wholeWords: true }],
  ['tekken', { patterns: [casedWords('', DIGIT)], wholeWords: true, addsStart: true }],
  [
    'gpt-4o llama4 kanana2 talkie minimax-m2',
    { patterns: [casedWords(`(?:${ENDING})?`, THREE_DIGITS)] },
  ],
  [
    'deepseek-llm',
    {
      patterns: [
        LINE_BREAK,
        `\\s?${DEEPSEEK_LETTER}+`,
        '\\s?[!-/:-~\\uff01-\\uff0f\\uff1a-\\uff5e\\u2018-\\u201f\\u3001\\u3002]+',
        // Without the look behind, a long run of spaces would be tried from each of them.
        '(?<!\\s)\\s+$',
        DEEPSEEK_SCRIPTS,
        '\\p{N}+',
      ],
    },
  ],
  [
    'deepseek-coder',
    { patterns: [LINE_BREAK, '\\s?\\p{L}+', '\\s?\\p{P}+', DEEPSEEK_SCRIPTS, DIGIT] },
  ],
  [
    'deepseek-v3 hunyuan-dense joyai-llm',
    {
      patterns: [
        THREE_DIGITS,
        '[\\u3040-\\u30ff\\u4e00-\\u9fa5]+',
        anyOf(
          '[!-/:-@\\[-`{-~][A-Za-z]+',
          '[^\\r\\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+',
          ' ?[\\p{P}\\p{S}]+[\\r\\n]*',
          LINE_ENDS,
          SPACES,
        ),
      ],
    },
  ],
  ['bloom poro-chat gpt3-finnish', { patterns: [BLOOM_WORDS] }],
  ['viking', { patterns: [BLOOM_WORDS, DIGIT] }],
  ['gemma4', { patterns: [LINES], wholeWords: 'newlines', addsStart: true, marksSpaces: true }],
  ['sarvam-moe', { patterns: [LINES], marksSpaces: true }],
];

export const SPLITTINGS: ReadonlyMap<string, Splitting> = new Map(
  FAMILIES.flatMap(([names, splitting]) =>
    names.split(/\s+/).map((name) => [name, splitting] as const),
  ),
);
