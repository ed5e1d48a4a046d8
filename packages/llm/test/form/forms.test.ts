import { afterAll, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { Forms } from '../../src/form/forms.js';
import { Thread } from '../../src/threads/thread.js';
import { END, SIZE, tokensOf, VOCABULARY } from './toy.js';

const forms = new Forms({ vocabulary: VOCABULARY }, SIZE);
afterAll(() => forms[Symbol.asyncDispose]());

const circular = { properties: {} };
circular.properties.self = circular;
const deep = Array.from({ length: 100_000 }).reduce((items) => ({ items }), {});

test('a reply with no form asks nothing of a thread', async () => {
  using call = vi.spyOn(Thread.prototype, 'call');
  const conversation = { messages: [{ role: 'user', content: 'Hello' }] };
  for (const options of [{}, { tools: [] }, { tools: [{ name: 'a' }], toolChoice: 'none' }]) {
    expect(await forms.open(options, conversation)).toEqual({ conversation });
  }
  expect(call).not.toHaveBeenCalled();
});

test.each([
  [{ grammar: 1 }, /^INVALID_ARGUMENT: grammar must be a string/],
  [{ grammar: 'root' }, /^INVALID_ARGUMENT: the grammar is wrong/],
  [{ grammar: ' '.repeat(2 ** 20 + 1) }, /^LIMIT_EXCEEDED: grammar has/],
  [{ jsonSchema: [] }, /^INVALID_ARGUMENT: jsonSchema must be a JSON Schema/],
  [{ jsonSchema: z.object({}) }, /^INVALID_ARGUMENT: jsonSchema must be a JSON Schema/],
  [{ jsonSchema: circular }, /^INVALID_ARGUMENT: jsonSchema cannot be written as JSON/],
  [{ jsonSchema: deep }, /^LIMIT_EXCEEDED/],
  [{ jsonSchema: {}, grammar: '' }, /^INVALID_ARGUMENT: .* grammar and jsonSchema/],
  [{ tools: [{ name: 'a b' }] }, /^INVALID_ARGUMENT: tools.0.name must be/],
  [{ tools: [{ name: 'a', input: {} }] }, /^INVALID_ARGUMENT: tools.0.input must be absent/],
  [{ tools: [{ name: 'a' }, { name: 'a' }] }, /^INVALID_ARGUMENT: two tools/],
  [
    { tools: [{ name: 'a', parameters: { type: 'string' } }] },
    /^INVALID_ARGUMENT: no object .* the tool "a"/,
  ],
  [{ tools: [{ name: 'a' }], toolChoice: { name: 'b' } }, /^INVALID_ARGUMENT: toolChoice.name/],
  [{ toolChoice: 'required' }, /^INVALID_ARGUMENT: .* no tools/],
  [{ toolChoice: 'any' }, /^INVALID_ARGUMENT: toolChoice must be/],
])('refuses options %#', async (options, message) => {
  await expect(forms.open(options, undefined)).rejects.toThrow(message);
});

test('an abort rejects the opening', async () => {
  const controller = new AbortController();
  const opening = forms.open({ jsonSchema: true }, undefined, controller.signal);
  controller.abort(new Error('no longer wanted'));
  await expect(opening).rejects.toThrow('no longer wanted');
});

test('replies keep their own places, also when the thread is lost', async () => {
  using call = vi.spyOn(Thread.prototype, 'call');
  const open = async () => (await forms.open({ grammar: 'root ::= "ab" | "cd"' }, undefined)).form;
  using one = await open();
  using two = await open();
  const next = async (form, token) => {
    form.accept(token, '');
    return tokensOf(await form.allowed());
  };
  expect(await Promise.all([next(one, 0x61), next(two, 0x63)])).toEqual([[0x62], [0x64]]);
  call.mock.contexts[0].replace();
  expect(await Promise.all([next(one, 0x62), next(two, 0x64)])).toEqual([[END], [END]]);
});

test("the thread's stack holds a schema of many optional properties", async () => {
  const properties = Object.fromEntries(Array.from({ length: 1000 }, (_, at) => [`p${at}`, {}]));
  using form = (await forms.open({ jsonSchema: { type: 'object', properties } }, undefined)).form;
  for (const byte of Buffer.from('{"p999')) form.accept(byte, '');
  expect(tokensOf(await form.allowed())).toContain(0x22);
});
