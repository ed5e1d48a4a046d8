import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints, typeCode } from '@tensorport/onnx-builder';
import { drawsFor, seedsUpTo } from '@tensorport/test-kit/draws';
import { expect, test } from 'vitest';
import { failure, load, onCpu, openPeer, runHere } from './peer.js';

const text = (data, shape = [data.length]) => ({ dtype: 'string', shape, data });
const strings = (...list) => ({ strings: list });

/** One node on open inputs. `outputs` are dtypes. */
function graphOf(operator, feeds, outputs, attributes = {}, more = []) {
  const graph = new GraphBuilder();
  const names = feeds.map(({ dtype, shape }, at) =>
    graph.input(
      `x${at}`,
      dtype,
      shape.map((_, axis) => `x${at}_${axis}`),
    ),
  );
  const results = outputs.map((_, at) => `y${at}`);
  graph.node(operator, [...names, ...more], results, attributes);
  for (const [at, dtype] of outputs.entries()) graph.output(results[at], dtype);
  return { graph, feeds: Object.fromEntries(feeds.map((feed, at) => [names[at], feed])) };
}

async function expectSame({ graph, feeds }, versions = {}) {
  const file = { toModel: () => graph.toModel(21, versions) };
  await using model = await load(file);
  await using peer = await openPeer(file.toModel());
  expect(await runHere(model, feeds)).toEqual(await peer.run(feeds));
}

const agree = (...node) => expectSame(graphOf(...node));

async function run(...node) {
  const { graph, feeds } = graphOf(...node);
  await using model = await load(graph);
  return await runHere(model, feeds);
}

const WORDS = text(['pear', '', 'Äpfel', 'pear', '😀', '\uffee'], [2, 3]);

test.each([
  ['Transpose', [WORDS], ['string']],
  ['Concat', [WORDS, text(['a', 'pear', 'c'], [1, 3])], ['string'], { axis: 0 }],
  ['Gather', [WORDS, ints(2, 0, -1)], ['string'], { axis: 1 }],
  ['Tile', [WORDS], ['string'], {}, [ints(2, 1)]],
  ['Equal', [WORDS], ['bool'], {}, [text(['pear', 'x', 'Äpfel'])]],
  ['Where', [hostTensor('bool', [3], [1, 0, 1]), WORDS], ['string'], {}, [text(['none'], [])]],
  ['Unique', [WORDS], ['string', 'int64', 'int64', 'int64']],
  ['Unique', [WORDS], ['string', 'int64', 'int64', 'int64'], { sorted: 0 }],
  ['Unique', [WORDS], ['string', 'int64'], { axis: 1 }],
  ['StringConcat', [WORDS, text(['!', '?'], [2, 1])], ['string']],
  ['RegexFullMatch', [WORDS], ['bool'], { pattern: '(?i)\\pL+R|.' }],
])('%s takes strings', (...node) => agree(...node));

test('a string of the file and an equal one that a run makes are equal', async () => {
  const graph = new GraphBuilder();
  const joined = graph.apply('StringConcat', [graph.input('x', 'string', [2]), text(['ar'], [])]);
  const wanted = graph.apply('Constant', [], { value_strings: strings('pear', 'pear') });
  graph.node('Equal', [joined, wanted], ['y']);
  graph.output('y', 'bool');
  await expectSame({ graph, feeds: { x: text(['pe', 'be']) } });
});

test('a loop carries and stacks strings', async () => {
  const body = new GraphBuilder('b');
  body.input('step', 'int64', []);
  body.node('Identity', [body.input('going', 'bool', [])], ['again']);
  const digit = body.apply('Cast', ['step'], { to: typeCode('string') });
  body.node('StringConcat', [body.input('so far', 'string', [1]), digit], ['longer']);
  body.node('Identity', ['longer'], ['row']);
  body.output('again', 'bool', []);
  for (const name of ['longer', 'row']) body.output(name, 'string', [1]);
  const graph = new GraphBuilder();
  const inputs = [hostTensor('int64', [], [3]), undefined, graph.input('x', 'string', [1])];
  graph.node('Loop', inputs, ['last', 'rows'], { body: { graph: body.graph } });
  for (const name of ['last', 'rows']) graph.output(name, 'string');
  await expectSame({ graph, feeds: { x: text(['#']) } });
});

const REALS = [
  0,
  -0,
  1,
  0.1,
  -2.5e-5,
  1e-4,
  1.00390625,
  12345678,
  99999999.5,
  3e38,
  NaN,
  -Infinity,
];

test.each([
  hostTensor('float32', [REALS.length], REALS),
  hostTensor('float64', [REALS.length], REALS),
  hostTensor('int64', [2], [-(2n ** 63n), 7]),
  hostTensor('uint8', [1], [200]),
  hostTensor('bool', [2], [1, 0]),
])('Cast prints $dtype', (x) => agree('Cast', [x], ['string'], { to: typeCode('string') }));

test.each([
  ['float32', ['1e-5', ' 3.5 kg', '-INF', '+inf', 'NaN', '.5', '7.']],
  ['int64', ['-9223372036854775808', '100.5', ' +007']],
  ['uint8', ['300', '-1']],
])('Cast parses %s', (dtype, list) =>
  agree('Cast', [text(list)], [dtype], { to: typeCode(dtype) }),
);

test('a string that is no number is named', async () => {
  await expect(run('Cast', [text(['1', 'one'])], ['float32'], { to: 1 })).rejects.toMatchObject(
    failure('INVALID_ARGUMENT', 'y0_node', '"one"'),
  );
});

const sentences = (draw, shape) =>
  text(
    draw.list(
      shape.reduce((count, size) => count * size),
      () => draw.list(draw.int(0, 12), () => draw.pick([...'aab  ,é😀'])).join(''),
    ),
    shape,
  );

test.each(seedsUpTo(onCpu ? 30 : 3))(
  'StringSplit and Tokenizer cut as the peer does: %i',
  async (seed) => {
    const draw = drawsFor(`cutting ${seed}`);
    const x = sentences(draw, draw.shape(draw.int(1, 2), 1, 3));
    await agree('StringSplit', [x], ['string', 'int64'], {
      delimiter: draw.maybe(draw.pick([',', 'ab', ' ', ''])),
      maxsplit: draw.maybe(draw.int(0, 2)),
    });
    const least = { mincharnum: draw.int(1, 2) };
    const cut = draw.pick([
      { tokenexp: '.', mincharnum: 1 },
      { tokenexp: draw.pick(['[a-zA-Z0-9_]+', 'a|ab', '\\b\\w\\w+\\b', '\\pL+']), ...least },
      { separators: strings(' ', draw.pick([',', 'a+', '😀'])), ...least },
    ]);
    await agree('com.microsoft.Tokenizer', [x], ['string'], {
      ...cut,
      mark: draw.flag(),
      pad_value: '#',
    });
  },
);

test.each([
  { case_change_action: 'LOWER' },
  { case_change_action: 'UPPER', stopwords: strings('THE', 'Ärger') },
  { stopwords: strings('the'), is_case_sensitive: 1 },
])('StringNormalizer: %j', (attributes) => {
  const x = text(['the', 'The', 'äRGER', 'Straße', 'ΟΔΟΣ', 'İz']);
  return agree('StringNormalizer', [x], ['string'], { ...attributes, locale: 'C.utf8' });
});

test('a pattern that makes a backtracking engine hang does not', async () => {
  const { y0 } = await run('RegexFullMatch', [text([`${'a'.repeat(200)}!`])], ['bool'], {
    pattern: '(a+)+',
  });
  expect([...y0.data]).toEqual([0]);
});

test('a pattern that RE2 lacks is a bad file', async () => {
  await expect(
    run('RegexFullMatch', [WORDS], ['bool'], { pattern: '(?=a)' }),
  ).rejects.toMatchObject(failure('BAD_FILE', 'y0_node', '(?=a)'));
});

test.each([WORDS, ints(0, -5), hostTensor('float32', [2], [0.5, -1])])(
  'MurmurHash3 of $dtype',
  async (x) => {
    await agree('com.microsoft.MurmurHash3', [x], ['uint32']);
    await agree('com.microsoft.MurmurHash3', [x], ['int32'], { seed: 4_000_000_000, positive: 0 });
  },
);

test.each(seedsUpTo(onCpu ? 12 : 2))(
  'TfIdfVectorizer counts n-grams of strings: %i',
  async (seed) => {
    const draw = drawsFor(`grams ${seed}`);
    const word = () => draw.pick([...'abcd']);
    const grams = [1, 2, 3].map((length) => [
      ...new Set(draw.list(5, () => draw.list(length, word).join(''))),
    ]);
    const count = grams.flat().length;
    await agree(
      'TfIdfVectorizer',
      [
        text(
          draw.list(24, () => draw.pick([...'abcde'])),
          [2, 12],
        ),
      ],
      ['float32'],
      {
        pool_strings: strings(...grams.flat().join('')),
        ngram_counts: [0, grams[0].length, grams[0].length + 2 * grams[1].length],
        ngram_indexes: draw.shuffle(draw.list(count, (at) => at)),
        min_gram_length: draw.int(1, 2),
        max_gram_length: 3,
        max_skip_count: draw.int(0, 2),
        mode: draw.pick(['TF', 'IDF']),
      },
    );
  },
);

const LISTS = {
  string: (name) => ({ [`${name}_strings`]: strings('pear', 'fig', '', 'pear') }),
  int64: (name) => ({ [`${name}_int64s`]: [7, -3, 2n ** 60n, 7] }),
  float32: (name) => ({ [`${name}_floats`]: { floats: [0.5, -2, 0, 0.5] } }),
};
const KEYS = {
  string: WORDS,
  int64: ints(7, 8, 2n ** 60n, 2n ** 60n + 1n, -3),
  float32: hostTensor('float32', [4], [0.5, -0, 3, -2]),
};
const pairs = Object.keys(LISTS).flatMap((from) => Object.keys(LISTS).map((to) => [from, to]));

test.each(pairs)('LabelEncoder maps %s to %s', (from, to) =>
  expectSame(
    graphOf('ai.onnx.ml.LabelEncoder', [KEYS[from]], [to], {
      ...LISTS[from]('keys'),
      ...LISTS[to]('values'),
    }),
    { 'ai.onnx.ml': 2 },
  ),
);

test('LabelEncoder finds NaN among doubles', () =>
  expectSame(
    graphOf('ai.onnx.ml.LabelEncoder', [hostTensor('float64', [3], [NaN, 1, 2])], ['string'], {
      keys_tensor: hostTensor('float64', [2], [2, NaN]),
      values_tensor: text(['two', 'missing']),
      default_tensor: text(['other']),
    }),
    { 'ai.onnx.ml': 4 },
  ));

test.each([
  ['string', 'int64'],
  ['int64', 'string'],
])('the older encoders map %s to %s', async (from, to) => {
  await agree('ai.onnx.ml.CategoryMapper', [KEYS[from]], [to], {
    ...LISTS.string('cats'),
    ...LISTS.int64('cats'),
  });
  const x = from === 'string' ? WORDS : ints(1, 9, 3);
  await agree('ai.onnx.ml.LabelEncoder', [x], [to], {
    ...LISTS.string('classes'),
    default_int64: 40,
  });
});

test('OneHotEncoder marks categories, and may refuse others', async () => {
  const encoder = 'ai.onnx.ml.OneHotEncoder';
  await agree(encoder, [WORDS], ['float32'], LISTS.string('cats'));
  await agree(
    encoder,
    [hostTensor('float32', [3], [7.9, -3, 1])],
    ['float32'],
    LISTS.int64('cats'),
  );
  await expect(
    run(encoder, [WORDS], ['float32'], { ...LISTS.string('cats'), zeros: 0 }),
  ).rejects.toMatchObject(failure('INVALID_ARGUMENT', 'none of the categories'));
});

test.each([
  ['Add', [WORDS, WORDS], ['string'], 'cannot be strings'],
  ['Gather', [ints(1), WORDS], ['int64'], 'must be strings'],
  ['StringConcat', [WORDS, hostTensor('int32', [], [1])], ['string'], 'must be strings'],
  ['Identity', [WORDS], ['int32'], 'does not come to the type'],
  ['Identity', [hostTensor('int32', [], [1])], ['string'], 'does not come to the type'],
])('%s does not take strings for integers', async (operator, feeds, outputs, problem) => {
  await expect(run(operator, feeds, outputs)).rejects.toMatchObject(failure('BAD_FILE', problem));
});

test('Unique sorts more strings than one step takes', () => {
  const draw = drawsFor('many strings');
  const x = text(draw.list(5000, () => draw.list(5, () => draw.pick([...'abé😀\uffee'])).join('')));
  return agree('Unique', [x], ['string', 'int64', 'int64', 'int64']);
});

test('long strings of one length are equal only if they are the same', () => {
  const long = (...ends) => text(ends.map((end) => 'a'.repeat(20_000) + end));
  return agree('Equal', [long('x', 'y', 'z'), long('x', 'z', 'y')], ['bool']);
});

test.runIf(onCpu)('a batch may have millions of tokens, once its rows are filled up', async () => {
  const graph = new GraphBuilder();
  const cut = { separators: strings(' '), mincharnum: 1, mark: 0, pad_value: '#' };
  const x = graph.input('x', 'string', ['rows']);
  graph.node('TfIdfVectorizer', [graph.apply('com.microsoft.Tokenizer', [x], cut)], ['y'], {
    mode: 'TF',
    min_gram_length: 1,
    max_gram_length: 1,
    max_skip_count: 0,
    ngram_counts: [0],
    ngram_indexes: [0, 1],
    pool_strings: strings('a', 'b'),
  });
  graph.output('y', 'float32');
  await using model = await load(graph);
  const { y } = await runHere(model, { x: text(['a '.repeat(2100), ...Array(2100).fill('b')]) });
  expect([...y.data]).toEqual([2100, 0, ...Array(2100).fill([0, 1]).flat()]);
});
