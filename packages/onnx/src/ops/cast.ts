import type { DType } from '@tensorport/core';
import { DTYPES } from '@tensorport/core/backend';
import { badFile, unsupported } from '@tensorport/graph';
import { bitcast, convert } from '@tensorport/graph/ir';
import { STRING_TYPE } from '../read/graph.js';
import { type Call, type Operator, type Outcome, operator } from './operator.js';
import { cast } from './rounding.js';
import { namesStrings } from './text/movers.js';
import { parsed, printed } from './text/numerals.js';

function castAsTold(
  { inputs: [x], attributes, textInputs }: Call<1> | Call<2>,
  to: DType | 'string',
): Outcome {
  const mode = attributes.choice('round_mode', ['up', 'down', 'nearest']);
  const saturates = attributes.flag('saturate', true);
  if (to === 'string') return textInputs[0] ? x : printed(x);
  return textInputs[0] ? parsed(x, to) : cast(x, to, saturates, mode);
}

export const Cast: Operator = {
  ...operator(1, (call) => {
    const { attributes } = call;
    return castAsTold(
      call,
      attributes.int('to') === STRING_TYPE ? 'string' : attributes.dtype('to'),
    );
  }),
  text: {
    mayMakeText: (node) => namesStrings(node, 'to'),
    gives: (node) => [namesStrings(node, 'to')],
  },
};

export const CastLike: Operator = {
  ...operator(2, (call) => castAsTold(call, call.textInputs[1] ? 'string' : call.inputs[1].dtype)),
  text: { gives: ({ textInputs = [] }) => textInputs.slice(1) },
};

export const BitCast = operator(1, ({ inputs: [x], attributes }) => {
  const dtype = attributes.dtype('to');
  const [from, to] = [DTYPES[x.dtype], DTYPES[dtype]];
  if (x.dtype === dtype) return x;
  if (from.bits !== to.bits) throw badFile(`${x.dtype} and ${dtype} differ in width`);
  if (from.kind === 'complex' || to.kind === 'complex') {
    throw unsupported(`a bit cast from ${x.dtype} to ${dtype}`);
  }
  // A bool is a byte to ONNX, and a bit to StableHLO.
  const source = x.dtype === 'bool' ? convert(x, 'uint8') : x;
  return dtype === 'bool' ? convert(bitcast(source, 'uint8'), dtype) : bitcast(source, dtype);
});
