// A small vocabulary, and ways to go through the masks of a form.

import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { mersenne } from 'pure-rand/generator/mersenne';
import { Matchers } from '../../src/form/matchers.js';

const WORDS = [
  '{"',
  '":',
  '": "',
  '",',
  '", "',
  '"}',
  '}}',
  '"]',
  '[]',
  '],',
  'true',
  'null',
  'name',
  '10',
  '.5',
  '\\n',
  '\\u00',
  '\n  ',
  ' the',
  'é',
  '日本',
  '😀',
  '>{',
  '><',
  'call>\n',
  'name',
];
const SPECIALS = [
  '<|end|>',
  '<|python_tag|>',
  '[TOOL_CALLS]',
  '[ARGS]',
  '[CALL_ID]',
  '<think>',
  '</think>',
];

/** Each byte is the token of its own number. */
export const PIECES = [
  ...Array.from({ length: 256 }, (_, byte) => Buffer.of(byte)),
  ...WORDS.map((word) => Buffer.from(word)),
  Buffer.from('日').subarray(0, 2),
];
export const END = PIECES.length;

export const VOCABULARY = {
  bytes: new Uint8Array(Buffer.concat(PIECES)),
  ends: Uint32Array.from(
    [...PIECES, ...SPECIALS],
    (_, token) => Buffer.concat(PIECES.slice(0, token + 1)).length,
  ),
  endTokens: [END],
  specials: new Map(SPECIALS.map((spelling, at) => [END + at, spelling])),
  addsSpace: false,
};

/** A model has more logits than its tokenizer has tokens. */
export const SIZE = END + SPECIALS.length + 40;

export const special = (spelling) => END + SPECIALS.indexOf(spelling);
export const allows = (mask, token) => ((mask[token >> 5] >>> token) & 1) === 1;
export const tokensOf = (mask) => [...Array(SIZE).keys()].filter((token) => allows(mask, token));

export function seeded(seed) {
  const generator = mersenne(seed);
  const below = (count) => uniformInt(generator, 0, count - 1);
  return { below, pick: (list) => list[below(list.length)] };
}

const CLOSERS = [...Buffer.from('"]}@.,'), END];

/** Any allowed token, but more often one that brings the end nearer. */
export function choose(mask, random, step) {
  const closers = CLOSERS.filter((token) => allows(mask, token));
  const isClosing = closers.length > 0 && random.below(100) < 15 + step;
  return random.pick(isClosing ? closers : tokensOf(mask));
}

const matchers = new Matchers({ vocabulary: VOCABULARY, size: SIZE });
const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** Compiles a grammar or a schema, in this thread. */
export function compile(kind, form, dropsSpace = false) {
  const source = { kind, text: kind === 'grammar' ? form : JSON.stringify(form), dropsSpace };
  matchers.open(0, source);
  const maskAfter = (tokens) => {
    matchers.open(0, source);
    return matchers.next(0, tokens);
  };
  return {
    maskAfter,
    /** Whether the masks let this whole text, or these tokens, through. */
    has(text) {
      let mask = maskAfter([]);
      for (const token of typeof text === 'string' ? Buffer.from(text) : text) {
        if (!allows(mask, token)) return false;
        mask = matchers.next(0, [token]);
      }
      return allows(mask, END);
    },
    /** A random text, or nothing if it does not end in time. A dead end throws. */
    walk(random) {
      const pieces = [];
      for (let mask = maskAfter([]); pieces.length < 600; ) {
        const token = choose(mask, random, pieces.length);
        if (token === END) return decoder.decode(Buffer.concat(pieces));
        pieces.push(PIECES[token]);
        mask = matchers.next(0, [token]);
      }
      return undefined;
    },
  };
}

/** The error of something that must fail. */
export function failure(work) {
  try {
    work();
  } catch (error) {
    return error;
  }
  throw new Error('It did not fail.');
}
