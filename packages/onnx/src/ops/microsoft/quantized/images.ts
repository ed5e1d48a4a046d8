// Convolution and pooling of 8-bit codes, whose channels the optimizer may have moved to the last axis.

import { elementCount } from '@tensorport/core/backend';
import * as dims from '@tensorport/graph/dims';
import {
  convert,
  divide,
  fromBytes,
  fromSize,
  multiply,
  reshape,
  subtract,
  sumCodes,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from '../../attributes.js';
import { checkCodes } from '../../integer-product.js';
import { lowerAs, operator } from '../../operator.js';
import { combine, type Pool, poolOf } from '../../pool-windows.js';
import { AveragePool, MaxPool } from '../../pooling.js';
import { QLinearConv as standardConv } from '../../quantization.js';
import { toCodes } from '../../scales.js';
import { paddedSpace, spaceOf, toChannelsFirst, toChannelsLast } from '../../sliding.js';
import { type Mapping, mappingOf, realOf, roundedLast } from './codes.js';

/** Computes on `[N, C, ...space]`, whichever layout the node has. */
function inLayout(x: Value, attributes: Attributes, compute: (x: Value) => Value): Value {
  return attributes.flag('channels_last')
    ? toChannelsLast(compute(toChannelsFirst(x)))
    : compute(x);
}

export const QLinearConv = operator([8, 9], (call) =>
  inLayout(call.inputs[0], call.attributes, (x) =>
    lowerAs(standardConv, call, call.inputs.with(0, x)),
  ),
);

export const NhwcMaxPool = operator(1, (call) =>
  toChannelsLast(lowerAs(MaxPool, call, [toChannelsFirst(call.inputs[0])])),
);

export const QLinearGlobalAveragePool = operator(5, ({ inputs, attributes }) => {
  const [input, xScale, xZero, scale, zero] = inputs;
  return inLayout(input, attributes, (x) =>
    globalAverage(x, mappingOf(x, xScale, xZero), mappingOf(x, scale, zero)),
  );
});

export const QLinearAveragePool = operator([2, 5], (call) => {
  const [input, xScale, xZero, scale, zero] = call.inputs;
  const [from, to] = [mappingOf(input, xScale, xZero), mappingOf(input, scale, zero)];
  return inLayout(input, call.attributes, (x) => {
    const pool = poolOf(x, call.attributes);
    const countsPadding = call.attributes.flag('count_include_pad') && !pool.emptyShape;
    // onnxruntime sums a lone window in integers, which settles ties otherwise.
    if (isOneWindow(spaceOf(x), pool)) return globalAverage(x, from, to);
    // Unlike in AveragePool, what `ceil_mode` lets hang over the padding counts too.
    const averages = countsPadding
      ? divide(combine(realOf(x, from), 'add', pool), elementCount(pool.kernel))
      : lowerAs(AveragePool, call, [realOf(x, from)]);
    return roundedLast(divide(averages, to.scale), to);
  });
});

function isOneWindow(space: readonly dims.Dim[], pool: Pool): boolean {
  return dims.equalShapes(space, pool.kernel) && dims.equalShapes(paddedSpace(space, pool), space);
}

function globalAverage(x: Value, from: Mapping, to: Mapping): Value {
  const space = spaceOf(x);
  checkCodes(from.zero, x);
  const totals = sumCodes(fromBytes(toChannelsLast(x)), 1, space.length);
  const zeros = multiply(
    convert(fromBytes(from.zero), 'int32'),
    fromSize('int32', dims.product(space)),
  );
  const sums = reshape(subtract(totals, zeros), [...totals.shape, ...space.map(() => 1)]);
  const ratio = divide(from.scale, multiply(to.scale, fromSize('float32', dims.product(space))));
  return toCodes(multiply(convert(sums, 'float32'), ratio), x.dtype, to.zero);
}
