import { hostTensor } from '@tensorport/core';
import { drawsFor } from '@tensorport/test-kit/draws';
import { describe, expect, test } from 'vitest';
import { expectClose, failure, onCpu, usePadding } from './peer.js';
import { expectNodes, fed, runNodes, runOnPeer } from './single-node.js';

const OPERATOR = 'com.microsoft.GroupQueryAttention';

/** `ends` has each entry's number of tokens, and `added` is the length of the new keys. */
function node({ ends, length = 1, added = length, past, total = Math.max(...ends), ...rest }) {
  const { dtype = 'float32', value, places, bias, sinks, bits, scales, ...attributes } = rest;
  const draw = drawsFor(`${ends} ${length} ${past}`);
  const input = (...shape) => fed(draw.tensor([ends.length, ...shape], dtype));
  const codes = bits === 4 ? 'uint8' : 'int8';
  const cache = () =>
    bits ? fed(draw.tensor([ends.length, 1, past, 2 * bits], codes)) : input(1, past, 16);
  const mode = scales?.length > 1 ? 'PER_CHANNEL' : 'PER_TENSOR';
  const coding = bits && { k_quant_type: mode, v_quant_type: mode, kv_cache_bit_width: bits };
  const lasts = ends.map((end) => end - 1);
  return {
    inputs: [
      ...[input(length, 32), input(added, 16), value ?? input(added, 16)],
      ...draw.list(2, cache),
      ...[fed(hostTensor('int32', [ends.length], lasts)), hostTensor('int32', [], [total])],
      ...draw.list(2, () => attributes.do_rotary && draw.tensor([12, 8], dtype)),
      places && fed(hostTensor('int64', [places.length, places[0].length], places.flat())),
      bias && input(1, length, bias),
      sinks && draw.tensor([2], dtype),
      ...draw.list(
        2,
        () => bits && draw.filled(scales, 'float32', () => draw.float(2, 5) / 2 ** bits),
      ),
    ],
    attributes: { num_heads: 2, kv_num_heads: 1, ...coding, ...attributes },
    outputs: [dtype, ...Array(2).fill(bits ? codes : dtype), ...(rest.qk_output ? [dtype] : [])],
  };
}

const shared = { added: 0, past: 5, do_rotary: 1 };
const prompt = { ends: [5, 2], length: 5, past: 0 };
const nanInPadding = drawsFor('').filled([1, 3, 16], 'float32', (at) =>
  at < 32 ? at / 9 : Number.NaN,
);

const GROUPS = {
  'on a shared cache': {
    token: { ...shared, ends: [5, 3] },
    'room and window': { ...shared, ends: [5, 3], past: 7, local_window_size: 2, bias: 5 },
    prompt: { ...prompt, ...shared, local_window_size: 2 },
    'later prompt': { ...shared, ends: [5], length: 3, sinks: true },
  },
  'with a window': {
    'of 0': { ends: [6], past: 5, local_window_size: 0 },
    'of 0 and sinks': { ...prompt, local_window_size: 0, sinks: true },
    'that stops at the padding': { ...prompt, local_window_size: 2, softcap: { float: 9 } },
  },
  'with position_ids': {
    'first prompt': {
      ...prompt,
      do_rotary: 1,
      places: [
        [4, 9, 1, -7, 0],
        [7, 7, 2, 3, 99],
      ],
    },
    'first token': { ends: [1, 1], past: 0, do_rotary: 1, places: [[4], [2]] },
    'too many': { ends: [5], length: 2, past: 3, do_rotary: 1, places: [[4, 1, 2]] },
  },
  'with its scores': {
    before: {
      ends: [5],
      length: 3,
      past: 7,
      bias: 5,
      local_window_size: 2,
      softcap: { float: 2 },
      qk_output: 1,
    },
    after: { ...prompt, ends: [5, 5], sinks: true, qk_output: 2 },
    token: { ends: [5, 5], past: 4, qk_output: 1 },
  },
  'on a quantized cache': {
    prompt: { ends: [4], length: 4, past: 0, bits: 8, scales: [1], do_rotary: 1 },
    channels: { ends: [5, 3], past: 6, bits: 8, scales: [1, 1, 1, 16], sinks: true },
    nibbles: { ends: [6], length: 2, past: 4, bits: 4, scales: [1, 1, 1, 16], bias: 6 },
  },
  'in rare forms': {
    'both ways': { ...prompt, causal: 0 },
    'NaN in the padding': { ends: [2], length: 3, total: 3, past: 0, value: fed(nanInPadding) },
    'first prompt over an old cache': { ends: [6], length: 3, total: 3, past: 7 },
    'defaults written out': {
      ...{ ends: [3], past: 2, do_rotary: -1, smooth_softmax: -1, causal: 1, qk_output: 0 },
      ...{ k_quant_type: 'NONE', v_quant_type: 'NONE', kv_cache_bit_width: 0 },
      ...{ sliding_window_cache: 0, qk_norm_epsilon: { float: 1e-6 } },
    },
  },
};

describe.for([undefined, 'high'])('with padding %s', (padding) => {
  test.for(Object.keys(GROUPS))('GroupQueryAttention %s agrees with the peer', (group) => {
    usePadding(padding);
    const nodes = Object.entries(GROUPS[group]).map(([name, form]) => [name, node(form)]);
    return expectNodes(OPERATOR, Object.fromEntries(nodes), { absolute: 1e-4 });
  });
});

const WINDOWS = [
  { ends: [9, 3], past: 5, bias: 9 },
  { ends: [6, 7], past: 5, do_rotary: 1 },
  { ends: [11], length: 4, past: 3, do_rotary: 1, bias: 11 },
  { ends: [7, 7], length: 7, past: 4, do_rotary: 1 },
  { ends: [8], length: 2, past: 4, bits: 8, scales: [1] },
];

test.for(WINDOWS.slice(0, onCpu ? undefined : 1))(
  'a cache of one window agrees with the peer on %j',
  async (form) => {
    usePadding('high');
    const window = node({ ...form, sliding_window_cache: 1, local_window_size: 3 });
    // The rows after an entry's latest tokens may hold anything.
    const latest = (results) => {
      const atOnce = form.past - 2;
      const held = form.ends.map(
        (end) => end - atOnce * Math.ceil(Math.max(end - form.past, 0) / atOnce),
      );
      for (const { data, shape } of Object.values(results).slice(1)) {
        const [, , rows, size] = shape;
        for (const [entry, count] of held.entries())
          data.fill(0, (entry * rows + count) * size, (entry + 1) * rows * size);
      }
      return results;
    };
    const expected = latest(await runOnPeer(OPERATOR, { window }));
    expectClose(latest(await runNodes(OPERATOR, { window })), expected, { absolute: 1e-4 });
  },
);

test.for([{ past: 8 }, { past: 4, sliding_window_cache: 1, local_window_size: 3 }])(
  'a chunk that ends in padding gives what its tokens alone give on %j',
  async (form) => {
    const alone = node({ ...form, ends: [6], length: 2, do_rotary: 1 });
    const padded = ({ fed: { data, shape } }) =>
      fed(hostTensor('float32', shape.with(1, 4), [...data, ...data]));
    const inputs = alone.inputs.map((input, at) => (at < 3 ? padded(input) : input));
    inputs.push(undefined, undefined, fed(hostTensor('int32', [1], [2])));
    const { data } = (await runNodes(OPERATOR, { chunk: { ...alone, inputs } }))['chunk 0'];
    const y = (await runOnPeer(OPERATOR, { alone }))['alone 0'];
    expectClose({ y: { ...y, data: data.subarray(0, 64) } }, { y }, { absolute: 1e-4 });
  },
);

test('a shared cache of float16 agrees with the peer', () => {
  const half = node({ ...prompt, ...shared, dtype: 'float16', local_window_size: 2 });
  return expectNodes(OPERATOR, { half }, { absolute: 2e-2 });
});

test('the past counts whether or not the present is an output', async () => {
  const whole = node({ ends: [4], past: 3 });
  const results = await runNodes(OPERATOR, { whole, alone: { ...whole, outputs: ['float32'] } });
  expectClose({ y: results['alone 0'] }, { y: results['whole 0'] });
});

test.for([
  ['keys of another length', { added: 2 }, 'INVALID_ARGUMENT', 'length of 1, or 0'],
  ['a shared cache that is short', { added: 0 }, 'INVALID_ARGUMENT', 'all 6 tokens, but holds 5'],
  ['a short bias', { bias: 4 }, 'INVALID_ARGUMENT', 'cover all 6 tokens'],
  ['fewer tokens than are new', { ends: [2], length: 3, total: 8 }, 'INVALID_ARGUMENT', '2 to 7'],
  ['too few positions', { length: 2, do_rotary: 1, places: [[1]] }, 'INVALID_ARGUMENT', '[1, 2]'],
  ['a window both ways', { causal: 0, local_window_size: 2 }, 'BAD_FILE', 'must be -1'],
  [
    'a window that is too wide',
    { sliding_window_cache: 1, local_window_size: 6 },
    'INVALID_ARGUMENT',
    'cannot hold',
  ],
  ['codes with no scale', { k_quant_type: 'PER_TENSOR' }, 'BAD_FILE', 'needs a scale'],
])('GroupQueryAttention refuses %s', ([, form, code, text]) =>
  expect(
    runNodes(OPERATOR, { wrong: node({ ends: [6], past: 5, ...form }) }),
  ).rejects.toMatchObject(failure(code, 'GroupQueryAttention', text)),
);
