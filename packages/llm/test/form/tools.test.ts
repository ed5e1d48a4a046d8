import { describe, expect, test } from 'vitest';
import { Forms } from '../../src/form/forms.js';
import { PieceDecoder } from '../../src/text/pieces.js';
import { allows, choose, END, PIECES, SIZE, seeded, special, VOCABULARY } from './toy.js';

/** The least of each family's template that tells it from the others. */
const TEMPLATES = {
  plain: "{% for m in messages %}{{ m.role == 'system' }}{{ m.content }}{% endfor %}",
  hermes: '{{ tools }}{% for c in m.tool_calls %}<tool_call>\n{"name": "{{ c.name }}"}{% endfor %}',
  llama: '{{ tools }}{{ m.tool_calls }}{"name": 1, "parameters": 2}<|start_header_id|>ipython',
  mistral: '{{ tools }}[TOOL_CALLS]{{ m.tool_calls }}',
  tekken: '{{ tools }}[TOOL_CALLS]{{ m.tool_calls }}[ARGS]',
  phi: "{{ m.role == 'system' }}<|tool|>{{ m.tools }}<|/tool|>",
};

const WEATHER = {
  name: 'weather',
  description: 'The weather in a city',
  parameters: { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] },
};
const tools = [WEATHER, { name: 'time' }];
const CITY = '{"city": "}</tool_call>\\"é"}';
const CALLS = [
  { name: 'weather', arguments: JSON.parse(CITY) },
  { name: 'time', arguments: {} },
];
const [first, second] = [
  `{"name": "weather", "arguments": ${CITY}}`,
  '{"name": "time", "arguments": {}}',
];
const REPLIES = {
  plain: [`<tool_call>${first}</tool_call><tool_call>${second}</tool_call>`],
  hermes: [`<tool_call>\n${first}\n</tool_call>\n<tool_call>\n${second}\n</tool_call>`],
  llama: [special('<|python_tag|>'), `${first}; ${second}`.replaceAll('arguments', 'parameters')],
  mistral: [special('[TOOL_CALLS]'), ` [${first.slice(0, -1)}, "id": "a1B2c3D4e"}, ${second}]`],
  tekken: [
    special('[TOOL_CALLS]'),
    'weather',
    special('[CALL_ID]'),
    'a1B2c3D4e',
    special('[ARGS]'),
    CITY,
    special('[TOOL_CALLS]'),
    'time',
    special('[ARGS]'),
    '{}',
  ],
  phi: [`<|tool_call|>[${first}, ${second}]<|/tool_call|>`],
};
const ASKED = { messages: [{ role: 'user', content: 'Hello' }] };

const formsOf = (family) =>
  new Forms({ vocabulary: VOCABULARY, chatTemplate: TEMPLATES[family] }, SIZE);

/** The longest token first, so that some go past the end of a mark. */
function encode(parts) {
  return parts.flatMap((part) => {
    if (typeof part === 'number') return [part];
    const tokens = [];
    for (
      let rest = Buffer.from(part);
      rest.length > 0;
      rest = rest.subarray(PIECES[tokens.at(-1)].length)
    ) {
      tokens.push(PIECES.findLastIndex((piece) => piece.equals(rest.subarray(0, piece.length))));
    }
    return tokens;
  });
}

/** `next` gives each token. Nothing if a mask rules one out. */
async function write(forms, options, next) {
  using form = (await forms.open(options, ASKED)).form;
  const decoder = new PieceDecoder(VOCABULARY, { startsText: true });
  const shown = [];
  for (let token = -1; token !== END; ) {
    const mask = await form.allowed();
    token = next(mask, shown.length);
    if (token === undefined) break;
    if (!allows(mask, token)) return undefined;
    shown.push(form.accept(token, decoder.next(token)));
  }
  const { text, toolCalls } = form.finish();
  return { shown: shown.join(''), held: text, toolCalls };
}

function say(forms, options, ...parts) {
  const tokens = encode(parts);
  return write(forms, options, (_, step) => tokens[step]);
}

describe.each(Object.keys(TEMPLATES))('with a template like %s', (family) => {
  test('calls are read, and text is left alone', async () => {
    await using forms = formsOf(family);
    const lead = family === 'llama' ? '' : 'If a < b, [then] ';
    const reply = await say(forms, { tools }, lead, ...REPLIES[family], END);
    expect(reply).toMatchObject({ shown: lead, held: '', toolCalls: CALLS });
    expect(new Set(reply.toolCalls.map(({ id }) => id.match(/^[a-zA-Z0-9]{9}$/)[0])).size).toBe(2);
    const text = '{"nam <tool_ [TOOL é <|tool {"name": 1}.';
    expect(await say(forms, { tools }, text, END)).toEqual({
      shown: text,
      held: '',
      toolCalls: [],
    });
  });

  test('a forced call has a tool and its arguments', async () => {
    await using forms = formsOf(family);
    const random = seeded(1);
    for (const toolChoice of ['required', 'required', 'required', { name: 'weather' }]) {
      const reply = await write(forms, { tools, toolChoice }, (mask, step) =>
        choose(mask, random, step),
      );
      expect(reply).toMatchObject({ shown: '', held: '' });
      expect(reply.toolCalls.length).toBeGreaterThan(0);
      for (const call of reply.toolCalls) {
        expect(call.arguments).toEqual(
          { weather: { city: expect.any(String) }, time: {} }[call.name],
        );
      }
      if (toolChoice.name) expect(reply.toolCalls).toMatchObject([toolChoice]);
    }
  });
});

test('a call that has begun is held to the tools', async () => {
  await using forms = formsOf('hermes');
  for (const rest of [
    'hello',
    '{"name": "news"',
    '{"name": "weather", "arguments": {}',
    `${second}</tool_call> So`,
  ]) {
    expect(await say(forms, { tools }, `<tool_call>${rest}`), rest).toBeUndefined();
  }
  expect(await say(forms, { tools }, '<tool_call>', END)).toBeUndefined();
  expect(await say(forms, { tools, toolChoice: 'required' }, 'H')).toBeUndefined();
});

test('what is held back at the end is given as text', async () => {
  await using forms = formsOf('hermes');
  expect(await say(forms, { tools }, 'a <tool', END)).toEqual({
    shown: 'a ',
    held: '<tool',
    toolCalls: [],
  });
  const cut = '</tool_call><tool_call>{"name": "wea';
  expect(await say(forms, { tools }, `<tool_call>${second}${cut}`)).toMatchObject({
    held: cut,
    toolCalls: [CALLS[1]],
  });
});

describe('the conversation', () => {
  const toolCalls = CALLS.map((call, at) => ({ id: `call_${at}`, ...call }));
  const messages = [
    ...ASKED.messages,
    { role: 'assistant', content: '', toolCalls },
    { role: 'tool', content: 'noon', toolCallId: 'call_1' },
    { role: 'tool', content: 'rain', toolCallId: 'call_0' },
  ];
  const fitted = async (family, options) => {
    await using forms = formsOf(family);
    const { form, conversation } = await forms.open(options, { messages });
    form?.[Symbol.dispose]();
    return conversation;
  };

  test('goes as it is to a template that knows tools', async () => {
    expect(await fitted('hermes', { tools })).toEqual({ messages, tools });
    expect(await fitted('hermes', { tools, toolChoice: 'none' })).toEqual({ messages });
  });

  test('is spelled out for one that does not', async () => {
    const conversation = await fitted('plain', { tools });
    expect(conversation.tools).toBeUndefined();
    expect(conversation.messages).toEqual([
      { role: 'system', content: expect.stringContaining(JSON.stringify(WEATHER)) },
      messages[0],
      {
        role: 'assistant',
        content: expect.stringContaining(`</tool_call>\n<tool_call>\n${second}\n</tool_call>`),
      },
      {
        role: 'user',
        content: expect.stringMatching(/^<tool_response>\nnoon.*rain\n<\/tool_response>$/s),
      },
    ]);
    expect((await fitted('plain', {})).messages).toEqual(conversation.messages.slice(1));
  });

  test('gets no system turn where the template has none', async () => {
    const [turn] = (await fitted('no template', { tools })).messages;
    expect(turn).toEqual({ role: 'user', content: expect.stringMatching(/weather.*Hello$/s) });
  });

  test('has one call in a turn for Llama', async () => {
    const turns = (await fitted('llama', {})).messages.slice(1);
    expect(turns.map((turn) => turn.toolCalls?.map(({ name }) => name) ?? turn.content)).toEqual([
      ['time'],
      'noon',
      ['weather'],
      'rain',
    ]);
  });

  test('has ids of nine characters for Mistral', async () => {
    const [, asking, noon, rain] = (await fitted('mistral', {})).messages;
    expect(asking.toolCalls.map(({ id }) => id)).toEqual([rain.toolCallId, noon.toolCallId]);
    expect(`${rain.toolCallId} ${noon.toolCallId}`).toMatch(/^([a-z0-9]{9}) (?!\1)[a-z0-9]{9}$/);
  });
});
