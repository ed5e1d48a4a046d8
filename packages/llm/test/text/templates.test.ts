import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { nodeLlamaCpp, whyNoLlamaCpp } from '@tensorport/chat-kit';
import { runPython } from '@tensorport/tooling';
import { describe, expect, test } from 'vitest';
import { Budget } from '../../src/text/chat/budget.js';
import { ChatTemplate } from '../../src/text/chat/template.js';
import { variablesOf } from '../../src/text/chat/variables.js';
import { folderOf } from './files.js';

const reason = await whyNoLlamaCpp();

const user = { role: 'user', content: ' What’s the "weather"\nin <Köln>?\u0085 ' };
const system = { role: 'system', content: 'Be brief.\n' };
const answer = { role: 'assistant', content: '<think>\n hm \n</think>\n\n  Warm.' };
const parameters = {
  type: 'object',
  properties: {
    city: { type: 'string', description: "The city's name" },
    days: { type: 'array', description: 'Which', items: { type: 'integer' }, default: null },
    unit: { type: 'string', description: 'Of heat', enum: ['C', 'F'] },
  },
  required: ['city'],
  additionalProperties: false,
};
const tool = { name: 'weather', description: 'Tells it.', parameters };
const call = {
  id: 'abc123XYZ',
  name: 'weather',
  arguments: { city: 'Köln', days: [1, 2.5], exact: true, unit: null },
};
const result = { role: 'tool', content: '{"heat": 21}' };

/** As we are given them, and as transformers is. */
function caseOf(messages, { tools = false, calls = false, values = {} } = {}) {
  const named = { bos_token: '<s>', eos_token: '</s>', ...values };
  const { id, ...called } = call;
  const asking = { role: 'assistant', content: '' };
  const ours = [
    { ...asking, toolCalls: [call] },
    { ...result, toolCallId: id },
  ];
  const theirs = [
    { ...asking, tool_calls: [{ id, type: 'function', function: called }] },
    { ...result, tool_call_id: id },
  ];
  return {
    ours: {
      messages: [...messages, ...(calls ? ours : [])],
      tools: tools ? [tool] : undefined,
      values: named,
    },
    theirs: {
      messages: [...messages, ...(calls ? theirs : [])],
      tools: tools ? [{ type: 'function', function: tool }] : null,
      add_generation_prompt: true,
      ...named,
    },
  };
}

const CASES = [
  caseOf([user]),
  caseOf([system, user, answer, user]),
  caseOf([user, answer], { values: { enable_thinking: false } }),
  caseOf([user, user]),
  caseOf([user], { tools: true }),
  caseOf([system, user], { tools: true, calls: true }),
];

const DIFFERENT = {
  'ByteDance-Seed-OSS.jinja': 'it has a mapping whose keys are numbers',
  'llama-cpp-deepseek-r1.jinja': 'with tools, it fails in transformers but not here',
  'meetkai-functionary-medium-v3.1.jinja': 'Jinja2 escapes as HTML what it adds to a `safe` text',
};

const SNIPPETS = [
  '{{ none }} {{ true }} {{ [1, 2.5, "a\'b", none, (1, 2)] }} {{ messages[0] }} {{ missing }}',
  '{{ "" == 0 }} {{ missing == none }} {{ [1] == [1] }} {{ 1 == true }} {{ "a" ~ none ~ false }}',
  '{% for i in range(5) %}<{% if i == 1 %}{% continue %}{% elif i == 3 %}{% break %}{% endif %}{{ i }}>{% endfor %}',
  '{% set x = 0 %}{% for i in "ab" %}{{ x }}{% set x = i %}{{ x }}{% endfor %}{{ x }}',
  '{% for i in missing %}a{% else %}b{% endfor %}{{ missing | length }}{{ "😀" | length }}',
  '{{ "\n a\n".strip("\n") }}|{{ "xax".lstrip("x") }}|{{ "xax".rstrip("x") }}|{{ "-" * 3 }}|{{ "{}{{".format(1) }}',
  '{{ [0, 1, 2] | select | list }} {{ ["a", "b"] | reject("equalto", "a") | map("upper") | join(", ") }} {{ [3, 1] | min }}',
  '{% macro box(a) %}[{{ a }}{{ caller() }}]{% endmacro %}{% call box(1) %}2{% endcall %}{% filter trim %} 3 {% endfilter %}',
  '{{ {} is iterable }} {{ missing | default }} {{ "" | default("a", true) }} {{ strftime_now("%A %-d %b %B %y %%") }}',
];

function render(source: string, conversation): string | null {
  const json = variablesOf(conversation);
  try {
    return new ChatTemplate(source).render(JSON.parse(json), new Budget(json.length));
  } catch {
    return null;
  }
}

/** The clock moves on between the two. */
const withoutClock = (text: string | null): string | undefined =>
  text?.replace(/\d\d:\d\d(:\d\d)?/g, '');

async function compare(templates: Map<string, string>): Promise<void> {
  const job = { templates: [...templates.values()], cases: CASES.map(({ theirs }) => theirs) };
  const script = new URL('render_templates.py', import.meta.url);
  const expected = JSON.parse(
    await runPython('exporters', script, [join(folderOf({ job }), 'job')]),
  );
  expect(expected.flat().filter((text) => text !== null).length).toBeGreaterThan(
    4 * templates.size,
  );
  for (const [index, [name, source]] of [...templates].entries()) {
    for (const [at, { ours }] of CASES.entries()) {
      expect
        .soft(withoutClock(render(source, ours)), `${name} on case ${at}`)
        .toBe(withoutClock(expected[index][at]));
    }
  }
}

describe.skipIf(reason)(`beside transformers${reason ? ` (${reason})` : ''}`, () => {
  test('real templates, and the corners of Jinja2, render the same or fail alike', async () => {
    const folder = join(await nodeLlamaCpp(), 'source/models/templates');
    const names = readdirSync(folder).filter(
      (name) => name.endsWith('.jinja') && !(name in DIFFERENT),
    );
    const real = names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]);
    await compare(new Map([...real, ...SNIPPETS.map((snippet) => [snippet, snippet])]));
  });
});
