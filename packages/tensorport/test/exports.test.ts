import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';

function printedBy(...args) {
  const options = { cwd: join(import.meta.dirname, '..'), encoding: 'utf8' };
  return execFileSync(process.execPath, args, options).trim();
}

test.for([
  ['tensorport', 'loadEmbedder loadReranker loadClassifier loadGenerator loadModel findModel'],
  ['tensorport', 'createClient hostTensor TensorportError'],
  ['tensorport/ai-sdk', 'embeddingModel languageModel'],
  ['tensorport/langchain', 'TensorportEmbeddings'],
])('%s has %s', ([entry, names]) => {
  const exported = printedBy('--print', `Object.keys(require('${entry}')).join(' ')`);
  expect(exported.split(' ')).toEqual(expect.arrayContaining(names.split(' ')));
});

test('importing it loads no addon, no server and no HTTP client', () => {
  const script = `import('tensorport').then(() => console.log(Object.keys(require.cache).join()))`;
  expect(printedBy('--eval', script)).not.toMatch(/\.node\b|fastify|undici/);
});

test('its command is that of cli', () => {
  expect(printedBy('bin/tensorport.js', '--help')).toMatch(/^Usage: tensorport .*\n +serve /s);
});
