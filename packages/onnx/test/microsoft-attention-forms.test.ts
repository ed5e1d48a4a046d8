// A form that the peer's CPU kernel lacks is compared with the peer on one that means the same.

import { hostTensor } from '@tensorport/core';
import { drawsFor } from '@tensorport/test-kit/draws';
import { expect, test } from 'vitest';
import { expectClose, failure, onCpu, usePadding } from './peer.js';
import { expectNodes, fed, runNodes, runOnPeer } from './single-node.js';

const [ATTENTION, MULTI_HEAD, DECODER, GROUPED, SPARSE, ROTARY] = [
  ...['Attention', 'MultiHeadAttention', 'DecoderMaskedMultiHeadAttention'],
  ...['GroupQueryAttention', 'SparseAttention', 'RotaryEmbedding'],
].map((name) => `com.microsoft.${name}`);

const draw = drawsFor('attention forms');
const input = (...shape) => fed(draw.tensor(shape));
const int32s = (...numbers) => hostTensor('int32', [numbers.length], numbers);
const below = (end, ...shape) => fed(draw.filled(shape, 'int32', () => draw.int(0, end - 1)));
const form = (inputs, count = 1, attributes = {}) => ({
  inputs,
  attributes: { num_heads: 2, ...attributes },
  outputs: Array(count).fill('float32'),
});
const here = async (operator, node) => Object.values(await runNodes(operator, { node }));
const there = async (operator, node) => Object.values(await runOnPeer(operator, { node }));
const expectSame = (found, expected) =>
  expectClose({ ...found }, { ...expected }, { absolute: 1e-4 });

/** The elements at which `keep` holds for the index, in their order. */
const taken = ({ data, dtype }, shape, keep) =>
  hostTensor(
    dtype,
    shape,
    data.filter((_, at) => keep(at)),
  );

const token = () => draw.list(3, () => input(4, 1, 8));
const room = () => [input(4, 2, 6, 4), input(4, 2, 6, 4)];
const none = undefined;

test.for(onCpu ? ['auto'] : ['high'])(
  'a past with room, and the scores, agree with the peer with padding %s',
  async (padding) => {
    usePadding(padding);
    const [bias, beams] = [draw.tensor([24]), below(2, 2, 2, 6)];
    const masks = () => [below(2, 4, 4), input(1, 2, 1, 4)];
    await expectNodes(MULTI_HEAD, {
      scores: form([...draw.list(3, () => input(2, 3, 8)), bias, none, input(2, 1, 3, 3)], 4, {
        unidirectional: 1,
      }),
      'causal scores': form(
        draw.list(3, () => input(2, 3, 8)),
        4,
        { unidirectional: 1 },
      ),
      room: form([...token(), bias, ...masks(), ...room(), fed(int32s(3))], 4),
      beams: form([...token(), none, none, none, ...room(), int32s(4), beams], 4),
    });
    const shared = { past_present_share_buffer: 1, output_qk: 1, mask_filter_value: { float: -9 } };
    await expectNodes(DECODER, {
      cross: form([input(4, 1, 8), ...room(), below(2, 4, 6)], 1, { scale: { float: 0.3 } }),
      first: form([...token(), none, none, ...room(), int32s(0)], 4, shared),
      beams: form(
        [...token(), ...masks(), ...room(), fed(int32s(3)), int32s(2), beams, bias],
        4,
        shared,
      ),
    });
  },
);

test('packed inputs are the query, the key and the value of each head in turn', async () => {
  const [all, bias] = [draw.tensor([2, 3, 2, 3, 4]), draw.tensor([24])];
  const partOf = (at) => Math.floor(at / 4) % 3;
  const [q, k, v] = draw.list(3, (part) => fed(taken(all, [2, 3, 8], (at) => partOf(at) === part)));
  const pair = fed(taken(all, [2, 3, 2, 2, 4], (at) => partOf(at) > 0));
  const [expected] = await there(MULTI_HEAD, form([q, k, v, bias]));
  const found = await runNodes(MULTI_HEAD, [
    form([fed(all), none, none, bias]),
    form([q, pair, none, bias]),
  ]);
  expectSame(Object.values(found), [expected, expected]);
});

test("Attention's past with room and its square mask count as far as they are filled", async () => {
  const layer = [input(1, 2, 8), draw.tensor([8, 24]), draw.tensor([24])];
  const [past, square] = [input(2, 1, 2, 6, 4), below(2, 1, 1, 6, 6)];
  const first = (cache, rows) => taken(cache, [2, 1, 2, rows, 4], (at) => at % 24 < 4 * rows);
  const mask = taken(square.fed, [1, 2, 5], (at) => at >= 18 && at < 30 && at % 6 < 5);
  const [y, present] = await here(
    ATTENTION,
    form([...layer, square, past, none, fed(int32s(3))], 2, { past_present_share_buffer: 1 }),
  );
  expect(present.shape).toEqual(past.fed.shape);
  expectSame(
    [y, first(present, 5)],
    await there(ATTENTION, form([...layer, mask, first(past.fed, 3)], 2)),
  );
});

test("Attention's do_rotary turns by GPT-NeoX's angles, after the past", async () => {
  const [x, past] = [input(1, 3, 16), draw.tensor([2, 1, 2, 2, 8])];
  const identities = draw.filled([16, 48], 'float32', (at) =>
    Number(Math.floor(at / 48) === at % 16),
  );
  const tables = [Math.cos, Math.sin].map((curve) =>
    draw.filled([5, 2], 'float32', (at) => curve(Math.floor(at / 2) / 100 ** (at % 2))),
  );
  const part = { rotary_embedding_dim: 4 };
  const [turned] = await there(
    ROTARY,
    form([x, hostTensor('int64', [1], [2]), ...tables], 1, part),
  );
  const pasts = draw.list(2, (half) =>
    taken(past, [1, 2, 2, 8], (at) => Math.floor(at / 32) === half),
  );
  const [expected] = await there(
    MULTI_HEAD,
    form([turned, turned, x, none, none, none, ...pasts], 3),
  );
  const found = await here(
    ATTENTION,
    form([x, identities, none, none, past], 1, { ...part, do_rotary: 1 }),
  );
  expectSame(found, [expected]);
});

test("GroupQueryAttention's weights normalize each head of the query and the key", async () => {
  const [q, k, v] = [input(1, 3, 16), input(1, 3, 8), input(1, 3, 8)];
  const [queryScale, keyScale] = [draw.tensor([8]), draw.tensor([8])];
  const normalized = ({ fed: { data, shape } }, scale) =>
    draw.filled(shape, 'float32', (at) => {
      const head = data.subarray(at - (at % 8), at - (at % 8) + 8);
      return (data[at] * scale.data[at % 8]) / Math.sqrt(Math.hypot(...head) ** 2 / 8 + 0.5);
    });
  const rest = [v, none, none, int32s(2), int32s(3)];
  const attributes = { kv_num_heads: 1, qk_norm_epsilon: { float: 0.5 } };
  expectSame(
    await here(GROUPED, form([q, k, ...rest, ...Array(7), queryScale, keyScale], 3, attributes)),
    await there(
      GROUPED,
      form([normalized(q, queryScale), normalized(k, keyScale), ...rest], 3, attributes),
    ),
  );
});

// The peer's own kernel needs the past and the present in one buffer, which Node cannot give it.
test.for([
  [7, 7],
  [1, 6],
])(
  'SparseAttention of %j tokens is GroupQueryAttention under the mask of its blocks',
  async ([length, total]) => {
    usePadding('high');
    const layouts = [
      [[0], [0, 1], [1, 2], [0, 3]],
      [[0], [1], [0, 1, 2], [1, 2, 3]],
    ];
    const offsets = layouts.flatMap((rows) =>
      draw.list(5, (row) => rows.slice(0, row).flat().length),
    );
    const columns = layouts.flatMap((rows) => [...rows.flat(), -1].slice(0, 8));
    const bias = draw.filled([1, 4, length, total], 'float32', (at) => {
      const [row, head] = [Math.floor(at / total) % length, Math.floor(at / total / length)];
      return layouts[head % 2][(total - length + row) >> 1].includes((at % total) >> 1) ? 0 : -1e30;
    });
    const common = [input(2, length, 128), none, none, input(2, 2, 8, 16), input(2, 2, 8, 16)];
    const angles = draw.list(2, () => draw.tensor([8, 8]));
    const attributes = { num_heads: 4, kv_num_heads: 2, do_rotary: 1 };
    const blocks = [hostTensor('int32', [2, 5], offsets), hostTensor('int32', [2, 8], columns)];
    expectSame(
      await here(
        SPARSE,
        form([...common, ...blocks, int32s(total), fed(int32s(total, total)), ...angles], 3, {
          ...attributes,
          sparse_block_size: 2,
        }),
      ),
      await there(
        GROUPED,
        form(
          [...common, int32s(total - 1, total - 1), int32s(total), ...angles, none, bias],
          3,
          attributes,
        ),
      ),
    );
  },
);

test.for([
  ['a past with no room left', [int32s(6)], 'no room for 1 tokens after 6'],
  [
    'a beam that is not there',
    [int32s(2), none, fed(draw.filled([2, 2, 6], 'int32', () => 2))],
    'from 0 to 1, but is 2',
  ],
])('DecoderMaskedMultiHeadAttention refuses %s', ([, rest, text]) =>
  expect(
    here(DECODER, form([...token(), none, none, ...room(), ...rest], 3)),
  ).rejects.toMatchObject(failure('INVALID_ARGUMENT', text)),
);
