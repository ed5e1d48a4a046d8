import type { DType } from '@tensorport/core';
import { DTYPES } from '@tensorport/core/backend';
import { badFile, unsupported } from '@tensorport/graph';
import { bitcast, convert, type Value } from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';
import { operator } from './operator.js';
import { cast } from './rounding.js';

function castAsTold(x: Value, dtype: DType, attributes: Attributes): Value {
  const mode = attributes.choice('round_mode', ['up', 'down', 'nearest']);
  return cast(x, dtype, attributes.flag('saturate', true), mode);
}

export const Cast = operator(1, ({ inputs: [x], attributes }) =>
  castAsTold(x, attributes.dtype('to'), attributes),
);

export const CastLike = operator(2, ({ inputs: [x, model], attributes }) =>
  castAsTold(x, model.dtype, attributes),
);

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
