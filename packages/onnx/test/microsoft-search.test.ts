import { hostTensor } from '@tensorport/core';
import { describe, expect, test } from 'vitest';
import { crossDecoder, encoder, gptDecoder, searchOf } from './generators.js';
import { expectClose, failure, load, onCpu, openPeer, random, runHere } from './peer.js';

const [SIZE, PAD, END] = [11, 0, 1];
const TOKENS = { pad_token_id: PAD, eos_token_id: END };
const GPT = { ...TOKENS, decoder: gptDecoder(SIZE) };
const SCORED = ['sequences', 'scores'];
const CALLS = onCpu ? 12 : 1;

const int = (value) => hostTensor('int32', [1], [value]);
const float = (value) => hostTensor('float32', [1], [value]);

/** Integers from `least` up to `limit`. */
function drawn(shape, seed, least, limit) {
  const { data } = random(shape, 'uint8', seed);
  return hostTensor(
    'int32',
    shape,
    Array.from(data, (x) => least + (x % (limit - least))),
  );
}

/** A batch of prompts, the first of which is padded on the left. */
function prompts(seed) {
  const source = drawn([1 + ((seed + 2) % 3), 2 + (seed % 4)], seed, 2, SIZE);
  source.data[0] = PAD;
  return source;
}

function ruled(seed) {
  const source = prompts(seed);
  const most = (shape) => {
    const { data } = drawn(shape, seed + 1, 0, 6);
    return hostTensor('int32', shape, data.map(Math.sign).fill(0, PAD, PAD + 1));
  };
  return {
    source,
    max: int(source.shape[1] + 6 - (seed % 3)),
    min: int(source.shape[1] + (seed % 3)),
    repetition: float([1.5, 1, 0.8][seed % 3]),
    vocabulary: most([SIZE]),
    prefix: most([source.shape[0], SIZE]),
  };
}

function beams(seed) {
  const count = [3, 1, 2, 4][seed % 4];
  const penalty = float([1, 2, 0, 0.6, -1][seed % 5]);
  const returned = int(Math.min(count, 1 + (seed % 3)));
  return { beams: int(count), returned, penalty, min: int(seed % 5) };
}

async function expectSearch(operator, attributes, feedsFor, outputs?) {
  const calls = Array.from({ length: CALLS }, (_, seed) => feedsFor(seed));
  const graph = searchOf(operator, attributes, calls[0], outputs);
  await using model = await load(graph);
  await using peer = await openPeer(graph.toModel());
  for (const feeds of calls) {
    const expected = await peer.run(feeds);
    if (!feeds.beams) padAfterEnd(expected.sequences, feeds.source.shape[1]);
    expectClose(await runHere(model, feeds), expected, { absolute: 1e-4 });
  }
}

/** Once all its single paths have ended, the peer leaves the rest of their rows unwritten. */
function padAfterEnd({ data, shape: [, length] }, promptLength) {
  for (let start = 0; start < data.length; start += length) {
    const made = data.subarray(start + promptLength, start + length);
    if (made.includes(PAD)) made.fill(PAD, made.indexOf(PAD));
  }
}

describe('a decoder alone', () => {
  test('GreedySearch follows every rule', () =>
    expectSearch('GreedySearch', { ...GPT, no_repeat_ngram_size: 2 }, ruled));

  test.runIf(onCpu)('a first decoder of its own, and a given mask', () =>
    expectSearch(
      'GreedySearch',
      { ...GPT, init_decoder: gptDecoder(SIZE, { prefix: 'i', seed: 9 }) },
      (seed) => {
        const { source, vocabulary } = ruled(seed);
        return { source, vocabulary, max: int(6), mask: drawn(source.shape, seed, 0, 2) };
      },
    ),
  );

  test.for(onCpu ? [0, 1] : [0])('BeamSearch with early_stopping %i', (early_stopping) =>
    expectSearch(
      'BeamSearch',
      { ...GPT, early_stopping, no_repeat_ngram_size: 3 },
      (seed) => ({ ...ruled(seed), ...beams(seed), ...(onCpu && { max: int(24) }) }),
      SCORED,
    ),
  );

  test.runIf(onCpu)("each entry of a batch stops when the peer's does", () =>
    expectSearch(
      'BeamSearch',
      { ...TOKENS, decoder: gptDecoder(5) },
      (seed) => ({
        ...beams(2),
        source: drawn([3, 2], 31 * seed, 2, 5),
        max: int(14),
        penalty: float(1 + (seed % 2)),
      }),
      SCORED,
    ),
  );

  test.runIf(onCpu).for([{}, { init_decoder: gptDecoder(SIZE, { prefix: 'i' }) }])(
    'the scores of each step %#',
    (more) =>
      expectSearch(
        'BeamSearch',
        { ...GPT, ...more },
        (seed) => {
          const source = prompts(seed);
          const max = int(source.shape[1] + 1 + (seed % 2));
          return { ...beams(4 * seed), source, max, min: int(0) };
        },
        [...SCORED, 'steps'],
      ),
  );

  test.runIf(onCpu)('caches with room from the start change nothing', async () => {
    const feeds = { ...ruled(0), ...beams(0) };
    const decoder = gptDecoder(SIZE, { isBuffered: true });
    await using model = await load(searchOf('BeamSearch', { ...TOKENS, decoder }, feeds, SCORED));
    await using peer = await openPeer(searchOf('BeamSearch', GPT, feeds, SCORED).toModel());
    expectClose(await runHere(model, feeds), await peer.run(feeds));
  });

  // C++ leaves its default generator to the platform.
  test.runIf(process.platform === 'linux').for(onCpu ? [0, 1] : [0])(
    'Sampling draws what the peer draws from a seed, with custom %i',
    (custom) =>
      expectSearch(
        'Sampling',
        {
          ...GPT,
          custom,
          top_p: { float: 0.7 },
          temperature: { float: 1.5 },
          min_tokens_to_keep: 3,
        },
        (seed) => ({ ...ruled(seed), seed: int(seed * 7919) }),
      ),
  );

  test.runIf(onCpu)('a presence penalty lowers the tokens that its mask marks', async () => {
    const presence = hostTensor('int32', [1, SIZE], Array(SIZE).fill(1).with(5, 0));
    const feeds = { source: prompts(1), max: int(6), presence };
    const attributes = { ...GPT, top_p: { float: 1 }, presence_penalty: { float: 100 } };
    await using model = await load(searchOf('Sampling', attributes, feeds, SCORED));
    const { sequences, scores } = await runHere(model, feeds);
    expect([...sequences.data.slice(3)]).toEqual([5, 5, 5]);
    expect([...scores.data].map((score) => score > -50)).toEqual([...presence.data].map((x) => !x));
  });
});

describe('an encoder and a decoder', () => {
  const MASK = 'encoder_attention_mask';
  const FORMS = [
    ['caches alone', false, [MASK], 1],
    ['a first step', true, [MASK], 1],
    ['all that it may', true, ['encoder_input_ids', MASK, 'encoder_hidden_states'], 'all'],
  ];

  test.for(onCpu ? FORMS : FORMS.slice(0, 1))(
    "T5's encoder gives %s",
    ([, decodes, takes, length]) =>
      expectSearch(
        'BeamSearch',
        {
          ...TOKENS,
          model_type: 1,
          decoder_start_token_id: 2,
          encoder: encoder(SIZE, { decodes }),
          decoder: crossDecoder(SIZE, takes, length),
        },
        (seed) => ({ ...ruled(seed), ...beams(seed) }),
        SCORED,
      ),
  );

  const WORDS = 70;
  const WHISPER = {
    pad_token_id: 8,
    eos_token_id: 8,
    decoder_start_token_id: 9,
    translate_token_id: 10,
    transcribe_token_id: 11,
    start_of_lm_token_id: 12,
    no_speech_token_id: 13,
    no_timestamps_token_id: 14,
    beginning_timestamp_token_id: 15,
    encoder: encoder(WORDS, { isSpeech: true }),
    decoder: crossDecoder(WORDS, []),
  };
  const speech = (seed) => ({ source: random([2, 5, 8], 'float32', seed), ...beams(seed) });

  test('Whisper pairs its timestamps', () =>
    expectSearch(
      'WhisperBeamSearch',
      WHISPER,
      (seed) => ({
        ...speech(seed),
        max: int(onCpu ? 14 : 7),
        forced: drawn([2, 1 + (seed % 3)], seed, 9, 17),
        rules: int(seed % 4 === 3 ? 0 : 1),
        temperature: float([1, 0.5, 0][seed % 3]),
      }),
      SCORED,
    ));

  test.runIf(onCpu)('the chance of no speech is that of its token at the first step', async () => {
    const feeds = { ...speech(0), max: int(3) };
    const model = (...outputs) => searchOf('WhisperBeamSearch', WHISPER, feeds, outputs);
    await using ours = await load(model('sequences', '', '', '', 'silence'));
    await using peer = await openPeer(model(...SCORED, 'steps').toModel());
    const { steps } = await peer.run(feeds);
    const chances = [0, 3].map((row) => Math.exp(steps.data[row * WORDS + 13]));
    const { silence } = await runHere(ours, feeds);
    expectClose({ silence }, { silence: hostTensor('float32', [2], chances) });
  });
});

describe.runIf(onCpu)('mistakes', () => {
  test.for([
    [{ max: int(2) }, "max_length must be above the prompt's length of 2, but is 2"],
    [{ beams: int(0) }, 'num_beams must be at least 1'],
    [{ returned: int(4) }, 'num_return_sequences must be from 1 to 3, but is 4'],
    [{ repetition: float(0) }, 'repetition_penalty must be above 0'],
    [{ prefix: drawn([3, 5], 1, 0, 2) }, 'prefix_vocab_mask must have the shape [3, 11]'],
  ])('in the feeds %#', async ([wrong, message]) => {
    const feeds = { ...ruled(0), ...beams(0) };
    await using model = await load(searchOf('BeamSearch', GPT, feeds));
    await expect(runHere(model, { ...feeds, ...wrong })).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', 'BeamSearch', message),
    );
  });

  test.for([
    [{ decoder: undefined }, failure('BAD_FILE', '"decoder" is missing')],
    [{ model_type: 1 }, failure('BAD_FILE', '"encoder" is missing')],
    [{ decoder: encoder(SIZE) }, failure('BAD_FILE', 'first cache must state')],
    [{ eos_token_id: -1 }, failure('BAD_FILE', 'eos_token_id cannot be -1')],
    [{ diversity: 1 }, failure('UNSUPPORTED', 'the attribute "diversity"')],
  ])('in the file %#', async ([wrong, expected]) => {
    const graph = searchOf('GreedySearch', { ...GPT, ...wrong }, ruled(0));
    await expect(load(graph)).rejects.toMatchObject(expected);
  });
});
