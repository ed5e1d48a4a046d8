import { hostTensor } from '@tensorport/core';
import { drawsFor } from '@tensorport/test-kit/draws';
import { describe, expect, test } from 'vitest';
import { failure, usePadding } from './peer.js';
import { expectNodes, fed, runNodes } from './single-node.js';

const LOWEST = -3.4028234663852886e38;

const draw = drawsFor('masks');
const input = (...shape) => fed(draw.tensor(shape));
const ints = (shape, ...elements) => fed(hostTensor('int32', shape, elements));
const biasOf = (make) => fed(draw.filled([1, 1, 3, 3], 'float32', make));

function multiHead({ keys = 3, mask, bias, past, ...attributes }) {
  const pasts = past ? draw.list(2, () => input(2, 2, past, 4)) : [];
  const projections = [3, keys, keys].map((length) => input(2, length, 8));
  return {
    inputs: [...projections, undefined, mask, bias, ...pasts],
    attributes: { num_heads: 2, ...attributes },
    outputs: Array(1 + pasts.length).fill('float32'),
  };
}

function projecting({ mask, ...attributes }) {
  return {
    inputs: [input(2, 3, 4), draw.tensor([4, 24]), draw.tensor([24]), mask],
    attributes: { num_heads: 2, ...attributes },
  };
}

const leftPadding = ints([2, 3], 0, 0, 0, 0, 1, 1);
const lowest = { unidirectional: 1, mask_filter_value: { float: LOWEST } };
const endless = { mask_filter_value: { float: -Infinity } };

describe.for([undefined, 'low'])('with padding %s', (padding) => {
  test('the masks of MultiHeadAttention agree with the peer', () => {
    usePadding(padding);
    const nodes = {
      'more keys than queries': multiHead({ keys: 5, past: 2, unidirectional: 1 }),
      'lowest mask': multiHead({ mask: leftPadding, ...lowest }),
      'lowest bias': multiHead({ bias: biasOf((at) => (at % 3 ? 0 : LOWEST)), unidirectional: 1 }),
      'no key in sight': multiHead({ mask: leftPadding, ...endless }),
      'no key at all': multiHead({ keys: 0 }),
      'running totals': multiHead({ mask: ints([8], 2, 3, 0, 3, 6, 0, 2, 5), unidirectional: -1 }),
    };
    return expectNodes('com.microsoft.MultiHeadAttention', nodes);
  });

  test('the masks of Attention agree with the peer', () => {
    usePadding(padding);
    const nodes = {
      'one flag for an entry': projecting({ mask: ints([2, 1], 0, 1), ...endless }),
      'a start past the end': projecting({ mask: ints([4], 1, 9, 2, -1), ...lowest }),
    };
    return expectNodes('com.microsoft.Attention', nodes, { absolute: 1e-4 });
  });
});

test.for([
  ['one position for several tokens', [2, 1], {}, 'INVALID_ARGUMENT', '[2, 3], not [2, 1]'],
  ['a part of heads of no stated size', [1], { rotary_embedding_dim: 4 }, 'BAD_FILE', 'num_heads'],
])('RotaryEmbedding refuses %s', ([, shape, attributes, code, text]) => {
  const places = fed(draw.filled(shape, 'int64', () => 1));
  const inputs = [input(2, 3, 8), places, draw.tensor([6, 2]), draw.tensor([6, 2])];
  const run = runNodes('com.microsoft.RotaryEmbedding', { wrong: { inputs, attributes } });
  return expect(run).rejects.toMatchObject(failure(code, text));
});
