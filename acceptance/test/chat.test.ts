import { smolFolder } from '@tensorport/chat-kit';
import { expect, test } from 'vitest';
import { installApp } from './app.js';

const SCRIPT = `
const { loadGenerator } = require('@tensorport/llm');
loadGenerator(process.argv[2]).then(async (generator) => {
  const messages = [{ role: 'user', content: 'What is the capital of France?' }];
  const city = { enum: ['Lima', 'Paris', 'Oslo'] };
  const jsonSchema = { type: 'object', properties: { city }, required: ['city'], additionalProperties: false };
  const plain = await generator.generate(messages, { temperature: 0, maxTokens: 6 }).result;
  const formed = await generator.generate(messages, { temperature: 0, jsonSchema }).result;
  console.log(JSON.stringify([plain.text, JSON.parse(formed.text)]));
});`;

test('an installed generator finds its threads and its grammars, and prints nothing', async () => {
  const app = await installApp(['core', 'cpu', 'llm'], { manager: 'pnpm' });
  app.write('main.cjs', SCRIPT);
  const { stdout, stderr } = await app.node('main.cjs', await smolFolder());
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual(['The capital of France is Paris', { city: 'Paris' }]);
});
