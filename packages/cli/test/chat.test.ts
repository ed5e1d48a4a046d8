import { smolFolder } from '@tensorport/chat-kit';
import { expect, test } from 'vitest';
import { endOf, scratch, start } from './command-line.js';

const file = scratch();

async function chat(input, ...args) {
  const child = start('chat', await smolFolder(), '--temperature', '0', ...args);
  child.stdin.end(input);
  return endOf(child);
}

test('each line gets a reply on standard output, and its speed on standard error', async () => {
  const { stdout, stderr, code } = await chat(
    'What is the capital of France?\r\n\r\n',
    '--max-tokens',
    '8',
  );
  expect(stdout).toMatch(/^The capital of France is Paris.*\n$/);
  expect(stderr).toMatch(/^\[8 tokens.*, [\d.]+ tokens\/s, the first after \d+ ms\]\n$/);
  expect(code).toBe(0);
}, 600_000);

test('a next turn reuses the conversation, and /clear forgets it', async () => {
  const { stdout } = await chat('Hello\nAnd then?\n/clear\nHello\n', '--max-tokens', '6', '--json');
  const [first, second, third] = JSON.parse(stdout).replies;
  expect(second.usage.cachedTokens).toBeGreaterThanOrEqual(first.usage.promptTokens);
  expect([third.text, third.usage.promptTokens]).toEqual([first.text, first.usage.promptTokens]);
});

test('a prompt past the context, and a file that is no model, are coded failures', async () => {
  const long = await chat(`${'word '.repeat(200)}\n`, '--context', '64');
  expect([long.stdout, long.stderr]).toEqual(['', expect.stringContaining('LIMIT_EXCEEDED')]);
  const { stderr } = await endOf(start('chat', file('model.gguf', 'not a model at all')));
  expect(stderr).toContain('BAD_FILE');
});
