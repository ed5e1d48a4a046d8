// Finds `softmax(scale · queries · keys + bias) · values` by its structure, however it was spelled.

import { equal, multiply } from '../ir/elementwise.js';
import { broadcast } from '../ir/layout.js';
import { splatOf } from '../ir/literal.js';
import { is, operand, type Value } from '../ir/value.js';
import {
  asProduct,
  compact,
  eitherWay,
  hasSameMatrices,
  operandsOf,
  reducedFrom,
} from './patterns.js';
import { SOFTMAX } from './softmax.js';

/** The least float32. */
export const LOWEST = -3.4028234663852886e38;

/** Which queries get weights of zero where a softmax gives NaN: none, those that see no key, or all. */
export const ZEROES = { none: 0, empty: 1, all: 2 } as const;

/** Masks and biases have as many matrices as the scores, though perhaps on other leading axes. */
export interface Scores {
  /** The `dot` of queries and keys. */
  readonly products: Value;
  readonly scale: number;
  readonly bias: Value | undefined;
  /** Where any is false, the score is `hiddenScore`, whatever the product and the bias. */
  readonly masks: readonly Value[];
  readonly hiddenScore: number;
  /** Added after that. */
  readonly laterBias?: Value;
  readonly zeroes: number;
}

/** What stands behind the left operand of a `dot`, if that is the weights of an attention. */
export function findScores(weights: Value): Scores | undefined {
  const guarded = withoutNaNGuard(unfolded(weights));
  const softmax = findSoftmax(unfolded(guarded ?? weights));
  if (!softmax) return undefined;
  const zeroes = guarded ? ZEROES.all : softmax.zeroes;
  const found =
    maskedScores(softmax.scores) ??
    eitherWay(operandsOf(unfolded(softmax.scores), 'add'), (earlier, laterBias) => {
      const rest = maskedScores(earlier);
      return rest && { ...rest, laterBias };
    });
  return found && { ...found, zeroes };
}

function maskedScores(value: Value): Omit<Scores, 'zeroes'> | undefined {
  const { scores, ...hiding } = withoutMasks(unfolded(value));
  const found = scaledProducts(scores) ?? biasedProducts(scores);
  return found && { ...found, ...hiding };
}

type Terms = Pick<Scores, 'products' | 'scale' | 'bias'>;

function scaledProducts(value: Value, bias?: Value): Terms | undefined {
  const { scale, factors } = asProduct(unfolded(value));
  const products = factors.length === 1 ? unfolded(factors[0] as Value) : undefined;
  return is(products, 'dot') ? { products, scale, bias } : undefined;
}

/** A scale of the whole sum goes to each of its terms, unless one could then overflow. */
function biasedProducts(value: Value): Terms | undefined {
  const { scale, factors } = asProduct(value);
  if (factors.length !== 1 || !(Math.abs(scale) <= 1)) return undefined;
  const terms = eitherWay(operandsOf(unfolded(factors[0] as Value), 'add'), scaledProducts);
  if (!terms?.bias || scale === 1) return terms;
  const bias = broadcast(multiply(compact(terms.bias), scale), terms.bias.shape);
  return { ...terms, scale: terms.scale * scale, bias };
}

/** Looks beneath a reshape of the leading axes. */
export function unfolded(value: Value): Value {
  return is(value, 'reshape') && hasSameMatrices(value, operand(value)) ? operand(value) : value;
}

/** `x` in `where(isNaN(x), 0, x)`. */
function withoutNaNGuard(value: Value): Value | undefined {
  if (!operandsOf(value, 'select')) return undefined;
  const [condition, zero, x] = value.operands as [Value, Value, Value];
  const isGuard = operandsOf(condition, 'notEqual')?.every((side) => side === x);
  return isGuard && splatOf(zero) === 0 ? x : undefined;
}

function findSoftmax(value: Value): { scores: Value; zeroes: number } | undefined {
  const plain = SOFTMAX.attributesOf(value);
  if (plain) {
    const isAlongKeys = !plain.logarithm && plain.axes.join() === `${value.shape.length - 1}`;
    return isAlongKeys ? { scores: operand(value), zeroes: ZEROES.none } : undefined;
  }
  const [powers, total] = operandsOf(value, 'divide') ?? [];
  const shifted = powers && operandsOf(powers, 'exponential')?.[0];
  const [scores, peak] = (shifted && operandsOf(shifted, 'subtract')) ?? [];
  if (!total || !scores || !peak) return undefined;
  const isOver = (sum: Value | undefined, greatest: Value | undefined): boolean =>
    !!sum &&
    !!greatest &&
    reducedFrom(sum, 'add') === powers &&
    reducedFrom(greatest, 'maximum') === scores;
  return isOver(above(total, 1), above(peak, LOWEST))
    ? { scores, zeroes: ZEROES.empty }
    : undefined;
}

/** `x` in `maximum(x, floor)`. */
function above(value: Value, floor: number): Value | undefined {
  return eitherWay(operandsOf(compact(value), 'maximum'), (x, other) =>
    splatOf(other) === floor ? x : undefined,
  );
}

function withoutMasks(masked: Value): Pick<Scores, 'masks' | 'hiddenScore'> & { scores: Value } {
  const masks: Value[] = [];
  let scores = masked;
  let hiddenScore = 0;
  while (operandsOf(scores, 'select')) {
    const [condition, whenTrue, whenFalse] = scores.operands as [Value, Value, Value];
    const hides = splatOf(whenTrue) !== undefined;
    const fill = splatOf(hides ? whenTrue : whenFalse);
    if (fill === undefined || (masks.length > 0 && fill !== hiddenScore)) break;
    masks.push(hides ? broadcast(equal(compact(condition), 0), scores.shape) : condition);
    hiddenScore = fill;
    scores = unfolded(hides ? whenFalse : whenTrue);
  }
  return { scores, masks, hiddenScore };
}
