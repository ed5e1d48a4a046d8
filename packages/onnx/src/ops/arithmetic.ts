import { DTYPES } from '@tensorport/core/backend';
import { badFile } from '@tensorport/graph';
import {
  add,
  axesFrom,
  broadcast,
  check,
  convert,
  divide,
  type Elementwise,
  elementwise,
  equal,
  headroomFor,
  isFloat,
  isInteger,
  less,
  multiply,
  select,
  type Value,
  widened,
} from '@tensorport/graph/ir';
import { axisIn } from './arguments.js';
import { allOf, type Call, type Operator, operator } from './operator.js';
import { power } from './power.js';

function binary(compute: (a: Value, b: Value, call: Call<2>) => Value): Operator {
  return operator(2, (call) => compute(call.inputs[0], aligned(call), call));
}

/** Before operator set 7, the second operand broadcasts only on request, and from a stated axis. */
function aligned({ inputs: [a, b], attributes, opset }: Call<2>): Value {
  if (opset >= 7) return b;
  attributes.ignore('broadcast');
  if (!attributes.has('axis')) return b;
  const first = axisIn(a.shape.length, attributes.int('axis'));
  return broadcast(b, a.shape, axesFrom(first, b.shape.length));
}

function pairwise(name: Elementwise): Operator {
  return binary((a, b) => elementwise(name, a, b));
}

function variadic(name: Elementwise): Operator {
  return operator([1, Infinity], ({ inputs }) =>
    allOf(inputs).reduce((a, b) => elementwise(name, a, b)),
  );
}

export const Add = pairwise('add');
export const Sub = pairwise('subtract');
export const Mul = pairwise('multiply');

function divisor(b: Value, label: string): Value {
  if (!isInteger(b.dtype)) return b;
  const problem = `${label}: an integer is divided by zero`;
  return check(b, convert(equal(b, 0), 'int32'), { low: 0, high: 0, problem });
}

export const Div = binary((a, b, { label }) => divide(a, divisor(b, label)));

export const Mod = binary((a, b, { attributes, label }) => {
  const rest = elementwise('remainder', a, divisor(b, label));
  if (attributes.flag('fmod') || DTYPES[a.dtype].kind === 'unsigned') return rest;
  // The result takes the sign of the divisor.
  const isOpposite = select(less(b, 0), less(0, rest), less(rest, 0));
  return select(isOpposite, add(rest, b), rest);
});

export const Pow = binary(power);

export const Sum = variadic('add');
export const Max = variadic('maximum');
export const Min = variadic('minimum');

export const Mean = operator([1, Infinity], ({ inputs }) => {
  const terms = allOf(inputs);
  return widened(inputs[0], (first) => {
    const wide = [first, ...terms.slice(1).map((x) => convert(x, first.dtype))];
    if (!isFloat(first.dtype)) return divide(wide.reduce(add), terms.length);
    const scale = headroomFor(elementwise('abs', wide.reduce(add)), terms.length);
    return divide(wide.map((x) => multiply(x, scale)).reduce(add), multiply(scale, terms.length));
  });
});

export const BitShift = binary((x, amount, { attributes }) => {
  const { kind, bits } = DTYPES[x.dtype];
  if (kind !== 'unsigned') throw badFile(`it cannot take ${x.dtype}`);
  if (!attributes.has('direction')) throw badFile('the attribute "direction" is missing');
  const isLeft = attributes.choice('direction', ['LEFT', 'RIGHT']) === 'LEFT';
  return select(less(amount, bits), elementwise(isLeft ? 'shiftLeft' : 'shiftRight', x, amount), 0);
});

export const BitwiseAnd = pairwise('and');
export const BitwiseOr = pairwise('or');
export const BitwiseXor = pairwise('xor');

export const And = pairwise('and');
export const Or = pairwise('or');
export const Xor = pairwise('xor');
export const Equal = pairwise('equal');
export const Less = pairwise('less');
export const LessOrEqual = pairwise('lessOrEqual');
export const Greater = binary((a, b) => elementwise('less', b, a));
export const GreaterOrEqual = binary((a, b) => elementwise('lessOrEqual', b, a));
