import { mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MemoryVectorStore } from '@langchain/classic/vectorstores/memory';
import { fetchModelFolder } from '@tensorport/hub';
import { cosineSimilarity, embed, embedMany } from 'ai';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { embeddingModel } from '../../src/adapters/ai-sdk/index.js';
import { TensorportEmbeddings } from '../../src/adapters/langchain.js';
import { loadEmbedder } from '../../src/index.js';

vi.stubGlobal('AI_SDK_LOG_WARNINGS', false);

const NAME = 'Xenova/all-MiniLM-L6-v2';
const TEXTS = ['Bears sleep through the winter.', 'Bread rises because of yeast.', 'Mars is red.'];
const FILES = ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'onnx/model.onnx'];

const minilm = await fetchModelFolder(NAME, FILES);
const embedder = await loadEmbedder(minilm);
const scratch = mkdtempSync(join(tmpdir(), 'tensorport-adapters-'));
afterAll(() => rmSync(scratch, { recursive: true }));

async function vectorsOf(texts) {
  return (await embedder.embed(texts)).map((vector) => [...vector]);
}

function withPrompts(prompts) {
  const folder = mkdtempSync(join(scratch, 'model-'));
  for (const name of readdirSync(minilm)) symlinkSync(join(minilm, name), join(folder, name));
  writeFileSync(join(folder, 'config_sentence_transformers.json'), JSON.stringify({ prompts }));
  return folder;
}

describe('the AI SDK', () => {
  const model = embeddingModel(embedder);

  test('embeds by a name on the hub, and counts the tokens', async () => {
    await using named = embeddingModel(NAME);
    const { embeddings } = await embedMany({ model: named, values: TEXTS });
    const { embedding, usage, warnings } = await embed({ model: named, value: 'hello world' });
    expect([...embeddings, embedding]).toEqual([
      ...(await vectorsOf(TEXTS)),
      ...(await vectorsOf(['hello world'])),
    ]);
    expect([named.modelId, usage, warnings]).toEqual([NAME, { tokens: 4 }, []]);
  });

  test("takes embed's options from providerOptions", async () => {
    const providerOptions = { tensorport: { prompt: 'red ', dimensions: 64 } };
    const { embedding } = await embed({ model, value: 'wine', providerOptions });
    const [whole] = await vectorsOf(['red wine']);
    expect(cosineSimilarity(embedding, whole.slice(0, 64))).toBeCloseTo(1, 6);
  });

  test('warns of texts that were cut', async () => {
    const { warnings } = await embedMany({ model, values: ['short', 'long '.repeat(600)] });
    expect(warnings).toEqual([{ type: 'other', message: expect.stringMatching(/512 .* 1 of/) }]);
  });

  test('aborts one call while the model loads for another', async () => {
    await using named = embeddingModel(minilm);
    const aborting = new AbortController();
    const aborted = named.doEmbed({ values: TEXTS, abortSignal: aborting.signal });
    const other = named.doEmbed({ values: TEXTS });
    aborting.abort(new Error('enough'));
    await expect(aborted).rejects.toThrow('enough');
    expect((await other).embeddings).toHaveLength(3);
  });
});

describe('LangChain', () => {
  test('finds a document in its vector store', async () => {
    await using embeddings = new TensorportEmbeddings(NAME);
    const store = await MemoryVectorStore.fromTexts(TEXTS, {}, embeddings);
    const [found] = await store.asRetriever(1).invoke('How is dough made airy?');
    expect(found.pageContent).toBe(TEXTS[1]);
  });

  test.for([
    ["the model's own prompts", {}, ['find it', 'keep it']],
    ['given prompts', { queryPrompt: '', documentPrompt: 'save ' }, ['it', 'save it']],
  ])('puts %s before queries and documents', async ([, options, [query, document]]) => {
    const folder = withPrompts({ query: 'find ', document: '', passage: 'keep ' });
    await using embeddings = new TensorportEmbeddings(folder, options);
    expect([await embeddings.embedQuery('it')]).toEqual(await vectorsOf([query]));
    expect(await embeddings.embedDocuments(['it'])).toEqual(await vectorsOf([document]));
  });
});

describe('an adapter', () => {
  test('loads again after a failure', async () => {
    const path = join(scratch, 'late');
    await using embeddings = new TensorportEmbeddings(path);
    await expect(embeddings.embedQuery('a')).rejects.toMatchObject({ code: 'NOT_FOUND' });
    symlinkSync(minilm, path);
    expect(await embeddings.embedQuery('a')).toHaveLength(384);
  });

  test('leaves a model that it was given to its owner', async () => {
    const embeddings = new TensorportEmbeddings(embedder);
    await embeddings.dispose();
    await expect(embeddings.embedQuery('a')).rejects.toMatchObject({ code: 'DISPOSED' });
    expect(await embedder.embed(['a'])).toHaveLength(1);
  });

  test('refuses a loader that was not awaited', () => {
    expect(() => embeddingModel(Promise.resolve(embedder))).toThrow(/^INVALID_ARGUMENT: model /);
  });
});
