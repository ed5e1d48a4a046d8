// Types narrower than a byte are for storage. ONNX lets few operators take them, and XLA ends the
// process on some programs that compute with them.

import { DTYPES } from '@tensorport/core/backend';
import { badFile } from '@tensorport/graph';
import type { Operator } from './operator.js';

/** They convert elements, or move them unchanged. */
const TAKERS = new Set(
  `BitCast Cast CastLike DequantizeLinear GatherBlockQuantized QuantizeLinear
  Concat Flatten Gather Pad Reshape Scan Shape Size Slice Squeeze Transpose
  Unsqueeze`.split(/\s+/),
);

/** The operator of this name, made to refuse such inputs unless it is meant for them. */
export function refusingPacked(name: string, operator: Operator): Operator {
  if (TAKERS.has(name) || operator.takesContainers) return operator;
  const lower: Operator['lower'] = (call) => {
    const packed = call.inputs.find((input) => input && DTYPES[input.dtype].bits < 8);
    if (packed) throw badFile(`it cannot take ${packed.dtype}`);
    return operator.lower(call);
  };
  const parts = Object.entries(operator.parts ?? {}).map(
    ([part, inner]) => [part, refusingPacked(name, inner)] as const,
  );
  return { ...operator, lower, parts: Object.fromEntries(parts) };
}
