// The activations that read their input more than once. As one node, each can join a layer's tail.

import { add, elementwise, less, maximum, minimum, multiply, select } from '../ir/elementwise.js';
import { scalar, splatOf } from '../ir/literal.js';
import { is, type Value } from '../ir/value.js';
import { Composite } from './composite.js';
import { asProduct, eitherWay, isClose, operandsOf } from './patterns.js';

const CUBIC = 0.044715;
const TANH_SLOPE = Math.sqrt(2 / Math.PI);

/** The approximation of Gelu by a hyperbolic tangent. (1 + tanh u) / 2 would cancel, and σ(2u) does not. */
export function tanhGelu(x: Value): Value {
  const slope = 2 * TANH_SLOPE;
  const cubic = multiply(x, add(multiply(multiply(x, x), CUBIC * slope), slope));
  return multiply(x, elementwise('logistic', cubic));
}

const scaled = (x: Value, factor: Value): Value =>
  splatOf(factor) === 1 ? x : multiply(x, factor);

const CURVES = {
  tanhGelu,
  silu: (x: Value, slope: Value) => multiply(x, elementwise('logistic', scaled(x, slope))),
  hardSwish: (x: Value, slope: Value, offset: Value, top: Value) =>
    multiply(x, minimum(maximum(add(scaled(x, slope), offset), 0), top)),
  leakyRelu: (x: Value, slopes: Value) => select(less(x, 0), multiply(x, slopes), x),
};

type Name = keyof typeof CURVES;

/** Its operands are x and then the curve's parameters. */
export const CURVE = new Composite<{ readonly name: Name }>({
  expand: ({ operands }, { name }) => (CURVES[name] as (...all: Value[]) => Value)(...operands),
  call: () => undefined,
});

function curve(name: Name, x: Value, ...parameters: (Value | number)[]): Value {
  const values = parameters.map((p) => (typeof p === 'number' ? scalar('float32', p) : p));
  return CURVE.make({ name }, [x, ...values], x);
}

/** Finds SiLU, hard-swish, a leaky ReLU, or Gelu by a hyperbolic tangent. */
export function matchCurve(value: Value): Value | undefined {
  if (value.dtype !== 'float32' || value.isFixed || !is(value, 'elementwise')) return undefined;
  if (value.operation.name === 'select') return matchLeakyRelu(value);
  if (value.operation.name !== 'multiply') return undefined;
  return (
    eitherWay(value.operands, (x, gate) => matchLogistic(x, gate) ?? matchHardSwish(x, gate)) ??
    matchTanh(value)
  );
}

function matchLeakyRelu({ operands }: Value): Value | undefined {
  const [condition, below, x] = operands as [Value, Value, Value];
  const [tested, bound] = operandsOf(condition, 'less') ?? [];
  if (tested !== x || splatOf(bound as Value) !== 0) return undefined;
  return eitherWay(operandsOf(below, 'multiply'), (own, slopes) =>
    own === x ? curve('leakyRelu', x, slopes) : undefined,
  );
}

/** The operand that `value` combines with a number, and that number. */
function withNumber(
  value: Value | undefined,
  name: 'add' | 'multiply' | 'maximum' | 'minimum',
): [Value, number] | [] {
  const found = eitherWay(value && operandsOf(value, name), (x, other) => {
    const number = splatOf(other);
    return Number.isFinite(number) ? ([x, number] as [Value, number]) : undefined;
  });
  return found ?? [];
}

/** The number by which one step at most multiplies `x` to give `value`. */
function slopeOf(value: Value | undefined, x: Value): number | undefined {
  const [source, slope] = value === x ? [x, 1] : withNumber(value, 'multiply');
  return source === x ? slope : undefined;
}

function matchLogistic(x: Value, gate: Value): Value | undefined {
  const [argument] = operandsOf(gate, 'logistic') ?? [];
  if (!argument) return undefined;
  const slope = slopeOf(argument, x);
  if (slope !== undefined) return slope > 0.1 && slope < 10 ? curve('silu', x, slope) : undefined;
  return isCubic(argument, x, 2 * TANH_SLOPE) ? curve('tanhGelu', x) : undefined;
}

function matchHardSwish(x: Value, gate: Value): Value | undefined {
  const [raised, top] = withNumber(gate, 'minimum');
  const [line, bottom] = withNumber(raised, 'maximum');
  const [product, offset] = withNumber(line, 'add');
  const slope = slopeOf(product, x);
  if (slope === undefined || !Object.is(bottom, 0) || (top as number) <= 0) return undefined;
  return curve('hardSwish', x, slope, offset as number, top as number);
}

function matchTanh(value: Value): Value | undefined {
  const { scale, factors } = asProduct(value);
  if (!isClose(scale, 0.5)) return undefined;
  return eitherWay(factors, (x, sum) => {
    const [tangent, offset] = withNumber(sum, 'add');
    const [argument] = (tangent && offset === 1 && operandsOf(tangent, 'tanh')) || [];
    return argument && isCubic(argument, x, TANH_SLOPE) ? curve('tanhGelu', x) : undefined;
  });
}

/** Whether `value` is `slope * (x + CUBIC * x³)`. */
function isCubic(value: Value, x: Value, slope: number): boolean {
  const terms = termsOf(value, x)?.toSorted((a, b) => a.power - b.power);
  if (terms?.map(({ power }) => power).join() !== '1,3') return false;
  return terms.every(({ scale }, at) => isClose(scale, slope * CUBIC ** at));
}

interface Term {
  readonly scale: number;
  readonly power: number;
}

/** `value` as a polynomial in `x`, if it holds one sum at most. */
function termsOf(value: Value, x: Value, mayAdd = true): Term[] | undefined {
  const { scale, factors } = asProduct(value);
  let terms: Term[] = [{ scale, power: 0 }];
  for (const factor of factors) {
    const own = termsOfFactor(factor, x, mayAdd && terms.length === 1);
    if (!own) return undefined;
    terms = terms.flatMap((a) =>
      own.map((b) => ({ scale: a.scale * b.scale, power: a.power + b.power })),
    );
  }
  return terms;
}

function termsOfFactor(factor: Value, x: Value, mayAdd: boolean): Term[] | undefined {
  if (factor === x) return [{ scale: 1, power: 1 }];
  const parts = mayAdd
    ? operandsOf(factor, 'add')?.map((part) => termsOf(part, x, false))
    : undefined;
  return parts?.every((part) => part !== undefined) ? parts.flat() : undefined;
}
