// An app that installs the package `tensorport`, as the README and the manual say.

import { once } from 'node:events';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { smolFolder } from '@tensorport/chat-kit';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { App, installApp } from './app.js';
import { documented } from './documented.js';
import { ALL_PACKAGES, minilm, peersEmbedding, TOKENS } from './main-job.js';

const EMBEDDER = 'Xenova/all-MiniLM-L6-v2';

const EMBED = `
  import { loadEmbedder } from 'tensorport';
  const embedder = await loadEmbedder('${EMBEDDER}');
  console.log((await embedder.embed(['hello world'])).join());`;

const ADAPT = `
  const { embeddingModel } = require('tensorport/ai-sdk');
  const { TensorportEmbeddings } = require('tensorport/langchain');
  require('tensorport').loadEmbedder('${EMBEDDER}').then(async (embedder) => {
    const text = await new TensorportEmbeddings(embedder).embedQuery('hello world');
    const { embeddings } = await embeddingModel(embedder).doEmbed({ values: ['hello world'] });
    if (text.join() === embeddings.join()) console.log(text.join());
  });`;

const CHAT = `
  import { loadGenerator } from 'tensorport';
  const generator = await loadGenerator(process.argv[2]);
  const city = { enum: ['Lima', 'Paris', 'Oslo'] };
  const jsonSchema = { type: 'object', properties: { city }, required: ['city'] };
  const messages = [{ role: 'user', content: 'What is the capital of France?' }];
  console.log((await generator.generate(messages, { temperature: 0, jsonSchema }).result).text);`;

async function expectEmbedding(vector: number[]): Promise<void> {
  expect(vector).toEqual((await peersEmbedding(TOKENS)).map((x) => expect.closeTo(x, 4)));
}

async function expectPrintedEmbedding(app: App, script: string): Promise<void> {
  const { stdout, stderr, exitCode } = await app.node(script);
  expect({ stderr, exitCode }).toEqual({ stderr: '', exitCode: 0 });
  await expectEmbedding(stdout.split(',').map(Number));
}

test("the README's install line is the manual's", () => {
  expect(documented('tensorport', 'README.md')).toEqual(documented('With npm'));
});

describe.each(['npm', 'pnpm'])('under %s', (manager) => {
  const app = new App();

  beforeAll(async () => {
    await app.follow(documented(`With ${manager}`));
    app.write('main.js', EMBED);
    app.write('adapt.cjs', ADAPT);
    app.write('chat.js', CHAT);
  });

  beforeEach(({ skip }) => skip(minilm instanceof Error, String(minilm)));

  test('there is one copy of each package, and no other backend', () => {
    expect(app.installed()).toEqual(ALL_PACKAGES);
  });

  test.for(['main.js', 'adapt.cjs'])('%s embeds by a name on the hub', (script) =>
    expectPrintedEmbedding(app, script),
  );

  test('it embeds after esbuild, with the documented externals', async () => {
    const PATH = [join(import.meta.dirname, '../node_modules/.bin'), process.env.PATH];
    await app.prepare('bash', documented('Bundling'), { PATH: PATH.join(delimiter) });
    await expectPrintedEmbedding(app, 'out/main.mjs');
  });

  test('it chats in a schema', async () => {
    const { stdout, stderr } = await app.node('chat.js', await smolFolder());
    expect(stderr).toBe('');
    expect(JSON.parse(stdout)).toEqual({ city: 'Paris' });
  });

  test('its command serves, until it is told to end', async ({ onTestFinished }) => {
    const server = app.run('node_modules/.bin/tensorport', [
      'serve',
      EMBEDDER,
      '--port=0',
      '--json',
    ]);
    onTestFinished(() => void server.kill('SIGKILL'));
    const failed = server.then(({ stderr }) => Promise.reject(new Error(stderr)));
    const [line] = await Promise.race([once(createInterface(server.stdout), 'line'), failed]);

    const response = await fetch(new URL('/v1/embeddings', JSON.parse(line).url), {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ model: EMBEDDER, input: 'hello world' }),
    });
    await expectEmbedding((await response.json()).data[0].embedding);
    server.kill('SIGTERM');
    expect(await server).toMatchObject({ exitCode: 0, stderr: '' });
  });
});

test.for([
  ['npm', '--install-strategy=nested'],
  ['pnpm', '--config.hoist=false'],
] as const)('with %s %s, tensorport alone finds cpu', async ([manager, flag], { skip }) => {
  skip(minilm instanceof Error, String(minilm));
  const app = await installApp(['tensorport'], { manager, flags: [flag] });
  app.write('main.js', EMBED);
  await expectPrintedEmbedding(app, 'main.js');
});
