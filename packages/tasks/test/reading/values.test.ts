import { describe, expect, test } from 'vitest';
import { loadClassifier, loadEmbedder, loadReranker } from '../../src/index.js';
import { changed, expectClose, expected, given, MINILM, reason, sourceOf } from './references.js';

const { texts, query } = given;
const onlyLast = texts.map((_, at) => at === texts.length - 1);
const unit = (vector) => vector.map((number) => number / Math.hypot(...vector));

describe.skipIf(reason)(`an embedder${reason ? ` (${reason})` : ''}`, () => {
  test.each([MINILM, 'prompts', 'dense', 'early'])(
    '%s equals sentence-transformers',
    async (name) => {
      await using embedder = await loadEmbedder(sourceOf(name));
      const vectors = await embedder.embed(texts);
      expectClose(vectors, expected[`embed ${name}`]);
      expect(embedder.dimensions).toBe(vectors[0].length);
      if (name === MINILM) expect([embedder.maxLength, vectors.truncated]).toEqual([256, onlyLast]);
    },
  );

  test('with no settings takes the mean and normalizes', async () => {
    await using embedder = await loadEmbedder('Xenova/all-MiniLM-L6-v2', { maxLength: 256 });
    expectClose(await embedder.embed(texts), expected[`embed ${MINILM}`]);
    await using plain = await loadEmbedder(sourceOf('plain'));
    expectClose(await plain.embed(texts), expected['embed plain'].map(unit));
  });

  test('takes a prompt by its name or its text', async () => {
    await using embedder = await loadEmbedder(sourceOf('prompts'));
    expectClose(await embedder.embed(texts, { promptName: 'passage' }), expected.passage);
    expectClose(
      await embedder.embed(texts, { prompt: embedder.prompts.passage }),
      expected.passage,
    );
  });

  test('lets options override its settings', async () => {
    await using embedder = await loadEmbedder(sourceOf('prompts'), {
      pooling: 'mean',
      normalize: true,
    });
    const means = expected['embed plain'];
    expectClose(await embedder.embed(texts, { prompt: '' }), means.map(unit));
    const shortened = means.map((vector) => unit(vector.slice(0, 5)));
    expectClose(await embedder.embed(texts, { prompt: '', dimensions: 5 }), shortened);
    await using raw = await loadEmbedder(sourceOf('plain'), { normalize: false });
    expectClose(await raw.embed(texts), means);
  });

  test('reads settings with a byte order mark and CRLF', async () => {
    const windows = (text) =>
      `\ufeff${JSON.stringify(JSON.parse(text), null, 1).replaceAll('\n', '\r\n')}`;
    const names = ['config', 'modules', 'sentence_bert_config', 'config_sentence_transformers'];
    const files = [...names, 'tokenizer', 'tokenizer_config', '1_Pooling/config', '2_Dense/config'];
    const changes = Object.fromEntries(files.map((name) => [`${name}.json`, windows]));
    await using embedder = await loadEmbedder(changed('dense', changes));
    expectClose(await embedder.embed(texts), expected['embed dense']);
  });
});

describe.skipIf(reason)(`a model with a head${reason ? ` (${reason})` : ''}`, () => {
  test.each(given.rerankers)('%s reranks as CrossEncoder does', async (name) => {
    await using reranker = await loadReranker(sourceOf(name));
    const ranked = await reranker.rerank(query, texts);
    const scores = ranked.map(({ score }) => score);
    expectClose([scores], [ranked.map(({ index }) => expected[`rerank ${name}`][index])]);
    expect(scores).toEqual(scores.toSorted((a, b) => b - a));
    expect(new Set(ranked.map(({ index }) => index)).size).toBe(texts.length);
    if (name.includes('/')) expect(ranked.truncated).toEqual(onlyLast);
  });

  test.each(given.classifiers)("%s classifies as transformers' pipeline does", async (name) => {
    await using classifier = await loadClassifier(sourceOf(name));
    const found = await classifier.classify([...texts, [query, texts.at(-1)]]);
    const column = (rows, key) => rows.map((row) => row.map((entry) => entry[key]));
    expect(column(found, 'label')).toEqual(column(expected[`classify ${name}`], 'label'));
    expectClose(column(found, 'score'), column(expected[`classify ${name}`], 'score'));
  });
});
