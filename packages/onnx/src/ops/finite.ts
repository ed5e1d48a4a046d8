import type { DType } from '@tensorport/core';
import { byteLengthOf, elementCount } from '@tensorport/core/backend';
import { elementsOf, is, operand, type Value } from '@tensorport/graph/ir';
import type { Weight } from '../read/graph.js';

/** A look at more would hold up the event loop. */
const MOST_ELEMENTS = 2 ** 22;

/** In a float's last two bytes, the bits that are all set in an infinity and in a NaN. */
const EXPONENTS: Partial<Record<DType, number>> = {
  float16: 0x7c00,
  bfloat16: 0x7f80,
  float32: 0x7f80,
  float64: 0x7ff0,
};

const verdicts = new WeakMap<Weight, boolean>();

/** Whether `x` is floats from the model's file, perhaps widened, among which is no infinity or NaN. */
export function isSurelyFinite(x: Value): boolean {
  const isWidened = is(x, 'convert') && x.dtype === 'float32' && operand(x).dtype === 'float16';
  const source = isWidened ? operand(x) : x;
  if (!is(source, 'weight')) return elementsOf(source)?.every(Number.isFinite) ?? false;
  const { weight } = source.operation;
  const verdict = verdicts.get(weight) ?? isFiniteWeight(weight);
  verdicts.set(weight, verdict);
  return verdict;
}

function isFiniteWeight({ dtype, shape, bytes }: Weight): boolean {
  const exponent = EXPONENTS[dtype];
  if (!exponent || elementCount(shape) > MOST_ELEMENTS) return false;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const width = byteLengthOf(dtype, 1);
  for (let at = width - 2; at < bytes.length; at += width) {
    if ((view.getUint16(at, true) & exponent) === exponent) return false;
  }
  return true;
}
