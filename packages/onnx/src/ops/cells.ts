// One step of each recurrent operator, and the activations that a node may choose for it.

import { badFile, quote, unsupported } from '@tensorport/graph';
import { exact } from '@tensorport/graph/dims';
import {
  add,
  concat,
  divide,
  dot,
  elementwise,
  less,
  maximum,
  minimum,
  multiply,
  narrow,
  type Step,
  select,
  sizeOf,
  subtract,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';
import { softplus } from './softplus.js';

type Curve = (x: Value) => Value;

/** How one direction of a node turns sums into gates. */
export interface Gating {
  readonly curves: readonly Curve[];
  readonly clip: Curve;
}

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
): Gating[] {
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
  }));
}

/** The last axis in `count` equal parts. */
function partsOf(x: Value, count: number): [Value, Value, Value, Value] {
  const width = exact(sizeOf(x, -1)) / count;
  const axis = x.shape.length - 1;
  const parts = Array.from({ length: count }, (_, at) => narrow(x, axis, at * width, width));
  return parts as [Value, Value, Value, Value];
}

export function plainStep({ curves, clip }: Gating): Step {
  const [f] = curves as [Curve];
  return (h, row, [weights]) => f(clip(add(row, dot(h, weights as Value))));
}

/** Takes the weights of the two gates, those of the candidate, and the candidate's bias. */
export function gruStep({ curves, clip }: Gating, resetsLast: boolean): Step {
  const [f, g] = curves as [Curve, Curve];
  return (h, row, others) => {
    const [gateWeights, weights, bias] = others as [Value, Value, Value];
    const gateInputs = narrow(row, 1, 0, sizeOf(gateWeights, 1));
    const [update, reset] = partsOf(f(clip(add(gateInputs, dot(h, gateWeights)))), 2);
    const recalled = resetsLast
      ? multiply(reset, add(dot(h, weights), bias))
      : add(dot(multiply(reset, h), weights), bias);
    const candidate = g(clip(add(partsOf(row, 3)[2], recalled)));
    return add(multiply(subtract(1, update), candidate), multiply(update, h));
  };
}

/** The state is the output and then the cell. Takes the weights, and any peepholes. */
export function lstmStep({ curves, clip }: Gating, isCoupled: boolean): Step {
  const [f, g, h] = curves as [Curve, Curve, Curve];
  return (state, row, [weights, peepholes]) => {
    const [hidden, cell] = partsOf(state, 2);
    const sums = partsOf(add(row, dot(hidden, weights as Value)), 4);
    const gate = (which: 0 | 1 | 2, seen: Value): Value => {
      const peeked = peepholes && multiply(partsOf(peepholes, 3)[which], seen);
      return f(clip(peeked ? add(sums[which], peeked) : sums[which]));
    };
    const input = gate(0, cell);
    const forget = isCoupled ? subtract(1, input) : gate(2, cell);
    const next = add(multiply(forget, cell), multiply(input, g(clip(sums[3]))));
    return concat([multiply(gate(1, next), h(next)), next], 1);
  };
}
