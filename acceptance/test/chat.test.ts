import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { smolFolder } from '@tensorport/chat-kit';
import { expect, test } from 'vitest';
import { installApp } from './app.js';

const SCRIPT = `
const { createRequire } = require('node:module');
const { loadGenerator } = require('@tensorport/llm');
loadGenerator(process.argv[2]).then(async (generator) => {
  const messages = [{ role: 'user', content: 'What is the capital of France?' }];
  const city = { enum: ['Lima', 'Paris', 'Oslo'] };
  const jsonSchema = { type: 'object', properties: { city }, required: ['city'], additionalProperties: false };
  const plain = await generator.generate(messages, { temperature: 0, maxTokens: 6 }).result;
  const formed = await generator.generate(messages, { temperature: 0, jsonSchema }).result;
  const codebooks = createRequire(require.resolve('@tensorport/llm'))('#codebooks');
  console.log(JSON.stringify([plain.text, JSON.parse(formed.text), codebooks.kvalues_iq4nl.length]));
});`;

test('an installed generator finds its threads, its grammars and its tables, and prints nothing', async () => {
  const app = await installApp(['core', 'cpu', 'llm'], { manager: 'pnpm' });
  app.write('main.cjs', SCRIPT);
  const { stdout, stderr } = await app.node('main.cjs', await smolFolder());
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual(['The capital of France is Paris', { city: 'Paris' }, 16]);
  for (const name of ['cpu', 'llm']) {
    const license = join(app.folder, 'node_modules/@tensorport', name, 'licenses/ggml.txt');
    expect(readFileSync(license, 'utf8')).toMatch(/MIT License.*ggml authors/s);
  }
});
