import { describe, expect, test } from 'vitest';
import { allows, compile, END, failure, PIECES, SIZE, seeded, special, tokensOf } from './toy.js';

const form = (grammar, dropsSpace) => compile('grammar', grammar, dropsSpace);

const LIST = `\uFEFF# A list, as people lay one out.\r
root ::=\r
  "[" gap ( item ("," gap item){0,2} )? "]"  # at most three\r
item ::= "x" |
         "y"
       | root
gap ::= | " "
`;

describe('a grammar has the texts of a regular expression', () => {
  test.each([
    ['root ::= "a"{2} "b"{1,} "c"{ 0 , 2 } "d"? "e"* "f"+', /^a{2}b+c{0,2}d?e*f+$/u, 'aabccff'],
    [
      'root ::= [ぁ-ゟ]+ [\\u00e0-\\u3000] "\\U0001F600\\xe9"',
      /^[ぁ-ゟ]+[\u00e0-\u3000]😀é$/u,
      'のぁࠀ😀é',
    ],
    ['root ::= [^\\n\\u2028a-y]{3} .', /^[^\n\u2028a-y]{3}.$/su, 'z‧😀\n'],
    [
      'root ::= [-\\]\\[\\\\"#^]{1,7} "\\"\\t#" [a-]',
      /^[-\][\\"#^]{1,7}"\t#[a-]$/u,
      '-][\\"#^"\t#-',
    ],
    ['root ::= (("a"?)*)* ("ab" | "a" "b" | ) my-rule_2\nmy-rule_2 ::= "c"', /^a*(ab)?c$/u, 'aabc'],
    ['root ::= "a" | "b" endless\nendless ::= "c" endless', /^a$/u, 'a'],
  ])('%s', (grammar, pattern, example) => {
    const { has, walk } = form(grammar);
    const random = seeded(1);
    for (let round = 0; round < 40; round++) expect(walk(random)).toMatch(pattern);
    expect(has(example)).toBe(true);
    const letters = [...example, '\u2028', 'ア', 'b'];
    for (let round = 0; round < 200; round++) {
      const text = [...example]
        .toSpliced(random.below(9), random.below(2), random.pick(letters))
        .join('');
      expect(has(text), text).toBe(pattern.test(text));
    }
  });
});

test('rules may nest, go over lines and have comments', () => {
  const { has } = form(LIST);
  for (const text of ['[]', '[ x,[y, []],x]']) expect(has(text), text).toBe(true);
  for (const text of ['[', '[x,x,x,x]', '[[x]', '[  ]']) expect(has(text), text).toBe(false);
});

test('an ambiguous grammar is followed deep down', () => {
  const { has } = form('root ::= "(" root ")" "a" | "(" root ")" "b" | ""');
  expect(has(`${'('.repeat(60)}${')a)b'.repeat(30)}`)).toBe(true);
});

test.each(['[^"]{0,40} "\\""', '[^"]{3} "x"', '("name" | [0-9])* "日本"'])(
  'a token is allowed just if its bytes are, in %s',
  (body) => {
    const { maskAfter } = form(`root ::= ${body}`);
    const isAllowed = (bytes) =>
      [...bytes].every((byte, at) => allows(maskAfter([...bytes.subarray(0, at)]), byte));
    expect(tokensOf(maskAfter([]))).toEqual(
      [...PIECES.keys()].filter((token) => isAllowed(PIECES[token])),
    );
    expect(maskAfter([])).toHaveLength(Math.ceil(SIZE / 32));
  },
);

test('a reply that takes ever more work for each token is ended', () => {
  const { has } = form('root ::= ((.{0,1000}){0,1000}){0,1000} "x"');
  expect(failure(() => has('a'.repeat(1000))).code).toBe('LIMIT_EXCEEDED');
});

test('only the end may follow a whole text', () => {
  expect(tokensOf(form('root ::= "a"').maskAfter([0x61]))).toEqual([END]);
});

test('a grammar may name tokens', () => {
  const { has } = form('root ::= <think> !</think>* </think> <[65]>');
  const [open, close] = [special('<think>'), special('</think>')];
  expect(has([open, 0xff, 260, open, close, 65])).toBe(true);
  expect(has([open, close, close, 65])).toBe(false);
  expect(has('<think></think>A')).toBe(false);
});

test('a first space that decoding drops is no part of the text', () => {
  expect(['a', ' a', '  a'].map(form('root ::= "a"', true).has)).toEqual([true, true, false]);
  expect(['a', ' a', '  a'].map(form('root ::= " a"', true).has)).toEqual([false, false, true]);
});

test.each(
  [
    ['', /^INVALID_ARGUMENT: .* no rule "root"/],
    ['root = "a"', /^INVALID_ARGUMENT: .* line 1, column 6: expected "::="/],
    ['root ::= "a"\n  other', /^INVALID_ARGUMENT: .* line 2, column 3: there is no rule "other"/],
    ['root ::= "a', /^INVALID_ARGUMENT: .* column 10: this is not closed/],
    ['root ::= [a', /^INVALID_ARGUMENT: .* not closed/],
    ['root ::= ("a"', /^INVALID_ARGUMENT: .* not closed/],
    ['root ::= "a")', /^INVALID_ARGUMENT: .* column 13/],
    ['root ::= *', /^INVALID_ARGUMENT: .* expected a string/],
    ['root ::= "\\q"', /^INVALID_ARGUMENT: .* names no character/],
    ['root ::= "\\U00110000"', /^INVALID_ARGUMENT: .* names no character/],
    ['root ::= [z-a]', /^INVALID_ARGUMENT: .* wrong order/],
    ['root ::= "a"{3,2}', /^INVALID_ARGUMENT: .* wrong order/],
    ['root ::= "a"{,}', /^INVALID_ARGUMENT: .* expected counts/],
    ['root ::= <nothing>', /^INVALID_ARGUMENT: .* not one token/],
    ['root ::= "a" root', /^INVALID_ARGUMENT: .* matches no text/],
    [
      'root ::= "a" sum\nsum ::= "1" | "x"? sum "+1"',
      /^INVALID_ARGUMENT: the rule "sum" is left-recursive/,
    ],
    [`root ::= ${'('.repeat(100_000)}`, /^LIMIT_EXCEEDED/],
    [`root ::= "a"${'*'.repeat(100_000)}`, /^LIMIT_EXCEEDED/],
  ].map(([grammar, message]) => ({ grammar, message })),
)('refuses grammar %#, each time', ({ grammar, message }) => {
  for (let round = 0; round < 2; round++)
    expect(failure(() => form(grammar)).message).toMatch(message);
});
