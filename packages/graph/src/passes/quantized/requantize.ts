// Computes what a model quantizes from the codes that it comes from, with no floats between.

import { eitherWay, operandsOf } from '../../composites/patterns.js';
import {
  ALL_CODES,
  type CodeMapping,
  type CodeRange,
  codeOf,
  dequantize,
  fromBytes,
  isSameMapping,
  knownMapping,
  QUANTIZE,
  quantize,
} from '../../composites/quantized/codes.js';
import { CODE_LAYER, requantized } from '../../composites/quantized/layer.js';
import { combineCodes } from '../../composites/quantized/pairs.js';
import { storedBehind } from '../../composites/quantized/stored.js';
import { concat } from '../../ir/layout.js';
import { scalar, splatOf } from '../../ir/literal.js';
import { is, madeBy, make, operand, type Value } from '../../ir/value.js';
import type { Rule } from '../../ir/walk.js';
import { type Coded, codesBehind, isMove, MOST_LINKS, moved } from './moves.js';
import { tabulated } from './tables.js';

const ARITHMETIC = ['add', 'subtract', 'multiply'] as const;

/** Drops a dequantization and a quantization that undo each other, around any moves. */
export function cancelQuantization(value: Value): Value | undefined {
  const mapping = QUANTIZE.attributesOf(value);
  const source = mapping && codesBehind(operand(value));
  return mapping && source && isSameMapping(source.mapping, mapping) ? source.codes : undefined;
}

export const requantize: Rule = (value, isSoleUse) => {
  const mapping = QUANTIZE.attributesOf(value);
  return mapping && new Requantizer(mapping, isSoleUse).codesOf(operand(value), true);
};

class Requantizer {
  readonly #mapping: CodeMapping;
  readonly #isSoleUse: (value: Value) => boolean;
  #links = 0;

  constructor(mapping: CodeMapping, isSoleUse: (value: Value) => boolean) {
    this.#mapping = mapping;
    this.#isSoleUse = isSoleUse;
  }

  /** With `isAlone`, nothing else reads what lies between `real` and its quantization. */
  codesOf(real: Value, isAlone: boolean): Value | undefined {
    if (real.isFixed || ++this.#links > 4 * MOST_LINKS) return undefined;
    const isOwn = isAlone && this.#isSoleUse(real);
    // A table comes after a move that takes a part, and before any other.
    const source = !isMove(real) || is(real, 'slice') ? codesBehind(real) : undefined;
    if (source) return this.#remapped(source);
    if (isMove(real)) {
      const codes = this.codesOf(operand(real), isOwn);
      return codes && madeBy(real.origin, () => moved(real, codes));
    }
    if (is(real, 'concat')) return this.#joined(real, isOwn);
    if (is(real, 'pad')) return this.#padded(real, isOwn);
    const range = { zero: this.#mapping.zero, ...ALL_CODES };
    return tabulated(quantize(real, this.#mapping)) ?? this.#computed(real, range, isOwn);
  }

  #remapped({ codes, mapping }: Coded): Value | undefined {
    if (isSameMapping(mapping, this.#mapping)) return codes;
    return tabulated(quantize(dequantize(codes, mapping), this.#mapping));
  }

  #joined(real: Value<'concat'>, isOwn: boolean): Value | undefined {
    const parts = real.operands.map((part) => this.codesOf(part, isOwn));
    if (parts.every((part) => !part)) return undefined;
    const all = real.operands.map((part, at) => parts[at] ?? quantize(part, this.#mapping));
    return madeBy(real.origin, () => concat(all, real.operation.axis));
  }

  #padded(real: Value, isOwn: boolean): Value | undefined {
    const fill = splatOf(operand(real, 1)) ?? NaN;
    const codes = Number.isNaN(fill) ? undefined : this.codesOf(operand(real), isOwn);
    if (!codes) return undefined;
    const operands = [codes, scalar('uint8', codeOf(fill, this.#mapping))];
    return madeBy(real.origin, () => make(real.operation, operands, 'uint8', real.shape));
  }

  /** A layer, or arithmetic on two tensors of codes. The bounds that follow it narrow its range. */
  #computed(real: Value, range: CodeRange, isOwn: boolean): Value | undefined {
    if (real.dtype !== 'float32' || ++this.#links > 4 * MOST_LINKS) return undefined;
    const { scale } = this.#mapping;
    if (CODE_LAYER.attributesOf(real)) {
      return isOwn ? madeBy(real.origin, () => requantized(real, scale, range)) : undefined;
    }
    for (const [name, end] of [
      ['maximum', 'low'],
      ['minimum', 'high'],
    ] as const) {
      const bounded = eitherWay(operandsOf(real, name), (x, bound) => {
        const number = splatOf(bound) ?? NaN;
        if (Number.isNaN(number)) return undefined;
        const code = Math.min(Math.max(codeOf(number, this.#mapping), range.low), range.high);
        return this.#computed(x, { ...range, [end]: code }, isOwn && this.#isSoleUse(x));
      });
      if (bounded) return bounded;
    }
    const name = ARITHMETIC.find((each) => operandsOf(real, each));
    const [a, b] = name ? real.operands.map((x) => codesBehind(x) ?? storedCodes(x)) : [];
    if (!name || !a || !b) return undefined;
    const formula = { name, left: a.mapping, right: b.mapping, scale, range };
    return madeBy(real.origin, () => combineCodes(a.codes, b.codes, formula));
  }
}

/** The codes of a weight that has one scale, and is perhaps repeated. */
function storedCodes(real: Value): Coded | undefined {
  const stored = storedBehind(is(real, 'broadcast') ? operand(real) : real);
  if (stored?.scales.numbers.length !== 1 || stored.zeros.numbers.length !== 1) return undefined;
  const { integers, zeros, scales } = stored;
  const scale = scalar('float32', scales.numbers[0] as number);
  const zero = scalar(integers.dtype, zeros.numbers[0] as number);
  const mapping = knownMapping(integers.dtype, scale, zero);
  if (!mapping) return undefined;
  const codes = fromBytes(integers);
  return { codes: is(real, 'broadcast') ? moved(real, codes) : codes, mapping };
}
