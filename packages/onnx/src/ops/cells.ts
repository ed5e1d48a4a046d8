// The activations that a recurrent node may choose.

import { badFile, quote, unsupported } from '@tensorport/graph';
import {
  add,
  type Curve,
  divide,
  elementwise,
  type Gating,
  less,
  maximum,
  minimum,
  multiply,
  select,
} from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';
import { softplus } from './softplus.js';

/** `alpha` and `beta` each take the node's next coefficient, or else give their argument. */
type CurveMaker = (alpha: (fallback: number) => number, beta: typeof alpha) => Curve;

const tanh: Curve = (x) => elementwise('tanh', x);
const abs: Curve = (x) => elementwise('abs', x);

const CURVES: ReadonlyMap<string, CurveMaker> = new Map<string, CurveMaker>([
  ['relu', () => (x) => maximum(x, 0)],
  ['tanh', () => tanh],
  ['sigmoid', () => (x) => elementwise('logistic', x)],
  ['softsign', () => (x) => divide(x, add(abs(x), 1))],
  ['softplus', () => softplus],
  ['affine', (alpha, beta) => affine(alpha(1), beta(0))],
  ['leakyrelu', (alpha) => below(affine(alpha(0.01), 0))],
  ['elu', (alpha) => below(chain((x) => elementwise('expm1', x), affine(alpha(1), 0)))],
  ['thresholdedrelu', (alpha) => thresholded(alpha(1))],
  ['scaledtanh', (alpha, beta) => chain(affine(beta(1), 0), tanh, affine(alpha(1), 0))],
  ['hardsigmoid', (alpha, beta) => chain(affine(alpha(0.2), beta(0.5)), clamped(0, 1))],
]);

function affine(slope: number, offset: number): Curve {
  return (x) => add(multiply(x, slope), offset);
}

function below(curve: Curve): Curve {
  return (x) => select(less(x, 0), curve(x), x);
}

function thresholded(threshold: number): Curve {
  return (x) => select(less(threshold, x), x, 0);
}

function clamped(low: number, high: number): Curve {
  return (x) => minimum(maximum(x, low), high);
}

function chain(...curves: readonly Curve[]): Curve {
  return (x) => curves.reduce((value, curve) => curve(value), x);
}

/** Reads the activations, their coefficients and `clip`, for each direction. */
export function gatingsOf(
  attributes: Attributes,
  defaults: readonly string[],
  directions: number,
): (Gating & { readonly isUsual: boolean })[] {
  const { length } = defaults;
  const names = attributes.get('activations', 'strings') ?? [...defaults, ...defaults];
  if (names.length !== length * directions && names.length !== length * 2) {
    throw badFile(`it needs ${length * directions} activations, but has ${names.length}`);
  }
  const taker = (name: string): ((fallback: number) => number) => {
    const coefficients = [...(attributes.get(name, 'floats') ?? [])];
    return (fallback) => coefficients.shift() ?? fallback;
  };
  const [alpha, beta] = [taker('activation_alpha'), taker('activation_beta')];
  const curves = names.map((name) => {
    const make = CURVES.get(name.toLowerCase());
    if (!make) throw unsupported(`the activation ${quote(name)}`);
    return make(alpha, beta);
  });
  const limit = attributes.float('clip', Infinity);
  if (!(limit > 0)) throw badFile(`the attribute "clip" must be positive, but is ${limit}`);
  const clip = limit === Infinity ? chain() : clamped(-limit, limit);
  return Array.from({ length: directions }, (_, at) => ({
    curves: curves.slice(at * length, (at + 1) * length),
    clip,
    isUsual: limit === Infinity && defaults.every((name, own) => names[at * length + own] === name),
  }));
}
