import { describe, expect, test } from 'vitest';
import { loadClassifier, loadEmbedder, loadReranker } from '../../src/index.js';
import { changed, expectClose, reason, sourceOf } from './references.js';

const [CLS, SEP, A, B] = [101, 102, 170, 171];
const failure = (code, message) => ({ code, message: expect.stringMatching(message) });
const invalid = (message) => failure('INVALID_ARGUMENT', message);
const withJson = (fields) => (text) => JSON.stringify({ ...JSON.parse(text), ...fields });

describe.skipIf(reason)(`a call${reason ? ` (${reason})` : ''}`, () => {
  test('gives an empty list an empty result', async () => {
    await using embedder = await loadEmbedder(sourceOf('plain'));
    await using reranker = await loadReranker(sourceOf('one-label'));
    for (const result of [await embedder.embed([]), await reranker.rerank('', [])]) {
      expect([result, result.truncated, result.tokenCount]).toEqual([[], [], 0]);
    }
  });

  test('takes tokens among texts, and cuts them alike', async () => {
    await using embedder = await loadEmbedder(sourceOf('plain'), { maxLength: 4 });
    const vectors = await embedder.embed([[CLS, A, B, SEP], 'a b', [CLS, A, B, A, SEP], 'a b a']);
    expectClose(vectors, new Array(4).fill(vectors[1]));
    expect([vectors.truncated, vectors.tokenCount]).toEqual([[false, false, true, true], 16]);
  });

  test('keeps the order of many texts, beside other callers', async () => {
    await using embedder = await loadEmbedder(sourceOf('plain'));
    const kinds = Array.from({ length: 37 }, (_, at) => `${at} ${'b '.repeat(at)}`);
    const many = Array.from({ length: 5000 }, (_, at) => kinds[at % kinds.length]);
    const [all, ...alone] = await Promise.all(
      [many, ...kinds.map((kind) => [kind])].map((texts) => embedder.embed(texts)),
    );
    expectClose(
      all,
      many.map((_, at) => alone[at % kinds.length][0]),
    );
  });

  test('is refused if its arguments are wrong', async () => {
    await using embedder = await loadEmbedder(sourceOf('prompts'));
    await using reranker = await loadReranker(sourceOf('one-label'), { maxLength: 3 });
    await using classifier = await loadClassifier(sourceOf('one-label'));
    for (const [call, message] of [
      [() => embedder.embed('a'), /\[text\]/],
      [() => embedder.embed(['a', null]), /texts\.1/],
      [() => embedder.embed(new Array(1)), /texts\.0/],
      [() => embedder.embed([[]]), /texts\.0/],
      [() => embedder.embed([[1, 28_996]]), /texts\.0\.1 must be a token below 28996/],
      [() => embedder.embed([[0.5]]), /a token/],
      [() => embedder.embed([[1]], { prompt: 'a' }), /prompt/],
      [() => embedder.embed(['a'], { promptName: 'toString' }), /query/],
      [() => embedder.embed(['a'], { dimensions: 999 }), /dimensions/],
      [() => embedder.embed(['a'], { normalize: true }), /not an option of embed/],
      [() => embedder.embed(['a'], null), /options/],
      [() => reranker.rerank(['a'], ['b']), /query/],
      [() => reranker.rerank('a', [1]), /passages\.0/],
      [() => reranker.rerank('a', ['b'], { topK: 1 }), /topK/],
      [() => reranker.rerank('a', ['b']), /no room/],
      [() => classifier.classify([['a']]), /array of two/],
    ]) {
      await expect(call()).rejects.toMatchObject(invalid(message));
    }
    const tooMany = reranker.rerank('a', new Array(2 ** 14 + 1).fill(''));
    await expect(tooMany).rejects.toMatchObject(failure('LIMIT_EXCEEDED', /16384/));
  });

  test('is aborted alone, and disposal finishes the others', async () => {
    const embedder = await loadEmbedder(sourceOf('plain'));
    const controller = new AbortController();
    const aborted = embedder.embed(new Array(100_000).fill('a'), { signal: controller.signal });
    await embedder.embed(['a']);
    const accepted = embedder.embed(['a']);
    controller.abort(new Error('stop'));
    await expect(aborted).rejects.toThrow('stop');
    await embedder.dispose();
    expect(await accepted).toHaveLength(1);
    await expect(embedder.embed(['a'])).rejects.toMatchObject({ code: 'DISPOSED' });
  });
});

describe.skipIf(reason)(`loading${reason ? ` (${reason})` : ''}`, () => {
  test.each([
    [loadReranker, 'dense', {}, /loadEmbedder/],
    [loadClassifier, 'plain', {}, /loadEmbedder/],
    [loadEmbedder, 'cross-encoder', {}, /loadReranker/],
    [loadReranker, 'multi-label', {}, /loadClassifier/],
    [loadEmbedder, 'plain', { maxLength: 41 }, /from 3 to 40/],
    [loadEmbedder, 'plain', { pooling: 'sum' }, /cls/],
    [loadReranker, 'one-label', { pooling: 'cls' }, /not an option/],
  ])('with %o refuses %s and %j', async (load, name, options, message) => {
    await expect(load(sourceOf(name), options)).rejects.toMatchObject(invalid(message));
  });

  test.each([
    ['UNSUPPORTED', /LayerNorm/, 'modules.json', (text) => text.replace('.Dense"', '.LayerNorm"')],
    [
      'UNSUPPORTED',
      /custom\.Pooling/,
      'modules.json',
      (text) => text.replace(/[\w.]+\.Pooling"/, 'custom.Pooling"'),
    ],
    ['UNSUPPORTED', /median/, '1_Pooling/config.json', withJson({ pooling_mode: 'median' })],
    [
      'UNSUPPORTED',
      /Mish/,
      '2_Dense/config.json',
      withJson({ activation_function: 'torch.nn.Mish' }),
    ],
    ['BAD_FILE', /linear\.weight/, '2_Dense/config.json', withJson({ out_features: 7 })],
    ['BAD_FILE', /not inside/, 'modules.json', (text) => text.replace('1_Pooling', '../1_Pooling')],
    ['BAD_FILE', /not JSON/, 'modules.json', () => '['],
    ['BAD_FILE', /max_seq_length/, 'sentence_bert_config.json', withJson({ max_seq_length: 'x' })],
    [
      'BAD_FILE',
      /no prompt/,
      'config_sentence_transformers.json',
      withJson({ default_prompt_name: 'x' }),
    ],
  ])('is %s with %s', async (code, message, file, change) => {
    await expect(loadEmbedder(changed('dense', { [file]: change }))).rejects.toMatchObject(
      failure(code, message),
    );
  });
});
