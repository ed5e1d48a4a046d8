import { smolFolder } from '@tensorport/chat-kit';
import { describe, expect, test } from 'vitest';
import { openTokenizer } from '../../src/text/open-tokenizer.js';
import { BYTE_KEYS, ggufOf } from './files.js';
import { decode } from './texts.js';

const [START, END, THINK] = [256, 257, 258];
const bytes = (text: string): number[] => [...Buffer.from(text)];
const said = (...contents: string[]) => ({
  messages: contents.map((content) => ({ role: 'user', content })),
});
const open = (template?: string, keys = {}) =>
  openTokenizer(
    { gguf: ggufOf({ ...BYTE_KEYS, 'tokenizer.chat_template': template, ...keys }) },
    {},
  );

const ECHO =
  '{{ bos_token }}{% for m in messages %}{{ m.content | trim }}{% endfor %}{{ eos_token }}';

test("SmolLM2's conversation has the tokens of its text", async () => {
  await using tokenizer = await openTokenizer({ folder: await smolFolder() }, {});
  const messages = [
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content: '\n Is 1 <' },
  ];
  const text =
    '<|im_start|>system\nBe brief.<|im_end|>\n<|im_start|>user\n\n Is 1 <<|im_end|>\n<|im_start|>assistant\n';
  expect(await tokenizer.encodeChat({ messages })).toEqual(await tokenizer.encode(text));
});

describe("a special token's spelling", () => {
  test.each([
    [['a</s><s>b']],
    [['<', '/s>']],
    [['</s ', '>']],
    [['\ufdd0<\ufdd1/s>\\ufdd2</s>']],
    [['\\</s>']],
  ])('stays text in %j', async (contents) => {
    await using tokenizer = await open(ECHO);
    const text = contents.map((content) => content.trim()).join('');
    expect(await tokenizer.encodeChat(said(...contents))).toEqual([START, ...bytes(text), END]);
  });

  test('stays text in tools, calls and values, also when they are escaped', async () => {
    await using tokenizer = await open('{{ [tools, messages, note] | tojson(ensure_ascii=true) }}');
    const toolCalls = [{ id: '<s>', name: '<s>', arguments: { '</s>': ['</s>'] } }];
    const tokens = await tokenizer.encodeChat({
      messages: [{ role: 'assistant', content: '', toolCalls }],
      tools: [{ name: 'f', description: '</s>' }],
      values: { note: '<s>' },
    });
    const [[tool], [{ tool_calls: calls }], note] = JSON.parse(
      decode(tokenizer.vocabulary, tokens),
    );
    expect([tool.function.description, note]).toEqual(['</s>', '<s>']);
    expect(calls).toEqual([
      { id: '<s>', type: 'function', function: { name: '<s>', arguments: toolCalls[0].arguments } },
    ]);
  });

  test('is its token in a string, and an added token is one anywhere', async () => {
    await using tokenizer = await open(ECHO);
    expect(await tokenizer.encode('a</s>')).toEqual([97, END]);
    const tokens = await tokenizer.encodeChat(said('<s><think>'));
    expect(tokens).toEqual([START, ...bytes('<s>'), THINK, END]);
    expect(decode(tokenizer.vocabulary, tokens)).toBe('<s><think>');
  });
});

test.each(['{{ bos_token }}a', 'a'])(
  'a GGUF that wants a start token has one with %s',
  async (template) => {
    await using tokenizer = await open(template, { add_bos_token: true });
    expect(await tokenizer.encodeChat(said(''))).toEqual([START, 97]);
  },
);

test("the option replaces a model's templates", async () => {
  const gguf = ggufOf({ ...BYTE_KEYS, 'tokenizer.chat_template.tool_use': 'b' });
  await using tokenizer = await openTokenizer({ gguf }, { chatTemplate: 'a' });
  expect(await tokenizer.encodeChat({ ...said(''), tools: [{ name: 'f' }] })).toEqual([97]);
  await expect(openTokenizer({ gguf }, { chatTemplate: '{% if' })).rejects.toMatchObject({
    code: 'INVALID_ARGUMENT',
  });
});

const grow = (start: string, step: string, end = ''): string =>
  `{% set n = namespace(v=${start}) %}{% for i in range(200) %}{% set n.v = ${step} %}{% endfor %}${end}`;
const LONG = '{% set s = "a" * 1000000 %}';
const LOOP = '{% for i in range(99999) %}';

test.each([
  ['INVALID_ARGUMENT', /`chatTemplate`.* string/, undefined],
  ['INVALID_ARGUMENT', /No system/, '{{ raise_exception("No system role") }}'],
  ['INVALID_ARGUMENT', /fails/, '{{ messages + 1 }}'],
  ['UNSUPPORTED', /novel/, '{{ "a" | novel }}'],
  ['BAD_FILE', /parsed/, '{% for %}'],
  ['BAD_FILE', /parsed/, `{{ ${'('.repeat(100_000)} }}`],
  ['LIMIT_EXCEEDED', /characters/, 'a'.repeat(2 ** 20 + 1)],
  ['LIMIT_EXCEEDED', /range/, '{{ range(10 ** 12) }}'],
  ['LIMIT_EXCEEDED', /steps/, `${LOOP}${LOOP}{% endfor %}{% endfor %}`],
  ['LIMIT_EXCEEDED', /stack/, '{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}'],
  ['LIMIT_EXCEEDED', /characters/, '{{ "a" * 10 ** 9 }}'],
  ['LIMIT_EXCEEDED', /characters/, grow('"a"', 'n.v + n.v')],
  ['LIMIT_EXCEEDED', /characters/, grow('[1]', 'n.v + n.v')],
  ['LIMIT_EXCEEDED', /characters/, grow('[1]', '[n.v, n.v]', '{{ n.v | tojson }}')],
  ['LIMIT_EXCEEDED', /characters/, grow('[1]', '[n.v, n.v]', '{{ n.v }}')],
  ['LIMIT_EXCEEDED', /memory|steps/, LONG + grow('[]', '[n.v, s.split("a")]')],
  ['LIMIT_EXCEEDED', /steps/, `${LONG}${LOOP}{{ s }}{% endfor %}`],
  ['LIMIT_EXCEEDED', /characters/, `${LONG}{{ s.replace("a", s) }}`],
  ['LIMIT_EXCEEDED', /characters/, `${LONG}{{ s["replace"]("a", s) }}`],
  ['LIMIT_EXCEEDED', /characters/, `${LONG}{% set f = s.replace %}{{ f("a", s) }}`],
  ['LIMIT_EXCEEDED', /characters/, `${LONG}{{ range(999) | join(s) }}`],
  ['LIMIT_EXCEEDED', /characters/, '{{ [[1]] | tojson(indent=200000000) }}'],
  ['LIMIT_EXCEEDED', /characters/, '{{ "a\nb" | indent(200000000) }}'],
])('template %# is %s with %s, and strings still encode', async (code, message, template) => {
  await using tokenizer = await open(template);
  await expect(tokenizer.encodeChat(said('a'))).rejects.toMatchObject({
    code,
    message: expect.stringMatching(message),
  });
  expect(await tokenizer.encode('a')).toEqual([97]);
});

test('values that are not JSON are refused', async () => {
  await using tokenizer = await open(ECHO);
  await expect(tokenizer.encodeChat({ ...said(''), values: { a: 1n } })).rejects.toMatchObject({
    code: 'INVALID_ARGUMENT',
  });
});
