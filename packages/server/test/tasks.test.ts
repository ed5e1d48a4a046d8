import { loadClassifier, loadEmbedder, loadReranker } from '@tensorport/tasks';
import OpenAI from 'openai';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Server } from '../src/api.js';
import { serve } from '../src/serve.js';

const EMBEDDER = 'Xenova/all-MiniLM-L6-v2';
const RERANKER = 'cross-encoder/ms-marco-MiniLM-L6-v2';
const CLASSIFIER = 'distilbert/distilbert-base-uncased-finetuned-sst-2-english';
let server: Server;
let openai: OpenAI;

beforeAll(async () => {
  server = await serve([EMBEDDER, RERANKER, CLASSIFIER], { port: 0 });
  openai = new OpenAI({ baseURL: `${server.url}/v1`, apiKey: 'none', maxRetries: 0 });
});

afterAll(() => server?.close());

const near = (numbers) => Array.from(numbers, (number) => expect.closeTo(number, 5));

test("it works out each model's task", async () => {
  expect((await openai.models.list()).data).toMatchObject([
    { id: EMBEDDER, object: 'model', task: 'embed' },
    { id: RERANKER, task: 'rerank' },
    { id: CLASSIFIER, task: 'classify' },
  ]);
});

test("embeddings are the library's, in both encodings", async () => {
  await using embedder = await loadEmbedder(EMBEDDER);
  const input = ['hello world', 'café 東京', 'word '.repeat(600)];
  const expected = await embedder.embed(input);
  for (const format of [{}, { encoding_format: 'float' }]) {
    const { data, usage } = await openai.embeddings.create({ model: EMBEDDER, input, ...format });
    expect(data.map(({ embedding }) => embedding)).toEqual(expected.map(near));
    expect(data.map(({ truncated }) => truncated)).toEqual([undefined, undefined, true]);
    expect(usage.prompt_tokens).toBe(expected.tokenCount);
  }
  const tokens = [101, 7592, 2088, 102];
  const { data } = await openai.embeddings.create({
    model: EMBEDDER,
    input: tokens,
    dimensions: 3,
  });
  const first = expected[0].slice(0, 3);
  expect(data[0].embedding).toEqual(near(first.map((number) => number / Math.hypot(...first))));
});

test.each([
  { dimensions: 385 },
  { input: [1 << 30] },
  { prompt_name: 'unheard' },
  { input: 'word '.repeat(600), truncate: false },
  { model: RERANKER },
])('embedding request %# is refused', async (fields) => {
  const response = openai.embeddings.create({ model: EMBEDDER, input: 'a', ...fields });
  await expect(response).rejects.toMatchObject({ status: 400, type: 'invalid_request_error' });
});

test('documents are ranked, as strings or as objects', async () => {
  await using reranker = await loadReranker(RERANKER);
  const query = 'What is the capital of France?';
  const texts = ['Cats sleep a lot.', 'Paris is the capital of France.', 'France is in Europe.'];
  const ranked = await reranker.rerank(query, texts);
  const documents = [texts[0], { text: texts[1] }, texts[2]];
  const body = { model: RERANKER, query, documents, top_n: 2, return_documents: true };
  expect((await openai.post('/rerank', { body })).results).toEqual(
    [1, 2].map((index, rank) => ({
      index,
      relevance_score: expect.closeTo(ranked[rank].score, 4),
      document: { text: texts[index] },
    })),
  );
});

test('texts are classified', async () => {
  await using classifier = await loadClassifier(CLASSIFIER);
  const input = ['A wonderful film.', 'A dreadful film.'];
  const expected = await classifier.classify(input);
  const { data } = await openai.post('/classify', { body: { model: CLASSIFIER, input, top_n: 1 } });
  expect(data).toEqual(
    ['POSITIVE', 'NEGATIVE'].map((label, index) => ({
      index,
      labels: [{ label, score: expect.closeTo(expected[index][0].score, 4) }],
    })),
  );
});
