// Arithmetic on two tensors of codes.

import {
  add,
  bitcast,
  convert,
  divide,
  elementwise,
  multiply,
  subtract,
} from '../../ir/elementwise.js';
import { callStep } from '../../ir/kernel.js';
import { broadcast, broadcastShapes } from '../../ir/layout.js';
import { scalar } from '../../ir/literal.js';
import type { Value } from '../../ir/value.js';
import { Composite } from '../composite.js';
import { type CodeMapping, type CodeRange, realsOf, rounded } from './codes.js';

/** What gives the number that is rounded to a code. */
export interface CodeFormula {
  /**
   * `add`, `subtract` and `multiply` work on the real numbers and divide by `scale`. `fusedAdd` adds them to
   * `shift` through `fusedProduct`. `scaledProduct` multiplies the codes less their zeros by `scale`, and adds `shift`.
   */
  readonly name: 'add' | 'subtract' | 'multiply' | 'fusedAdd' | 'scaledProduct';
  readonly left: CodeMapping;
  readonly right: CodeMapping;
  readonly scale?: number;
  readonly shift?: number;
  readonly range: CodeRange;
}

/** Its operands are two of its shape, and perhaps a table through which the codes then go. */
export const CODE_PAIRS = new Composite<CodeFormula>({
  expand(node, formula) {
    const [a, b, table] = node.operands as [Value, Value, Value?];
    return rounded(stepsOf(a, b, formula), formula.range, table);
  },
  call(node, { left, right, range, ...rest }, { kernels: { quantizedElements: kernel } }) {
    const mappings = {
      leftScale: left.scale,
      leftZero: left.zero,
      rightScale: right.scale,
      rightZero: right.zero,
    };
    return kernel && callStep(kernel, node.operands, { ...rest, ...mappings, ...range }, node);
  },
});

/** The codes of a formula, whose operands broadcast. */
export function combineCodes(a: Value, b: Value, formula: CodeFormula): Value {
  const shape = broadcastShapes([a.shape, b.shape]);
  const operands = [broadcast(a, shape), broadcast(b, shape)];
  return CODE_PAIRS.make(formula, operands, { dtype: 'uint8', shape });
}

/** `bytes * factor + term` with one rounding, in float32, for whole numbers of 8 bits. */
export function fusedProduct(bytes: Value, factor: Value, term: Value): Value {
  const real = convert(bytes, 'float32');
  // Either part of the factor leaves room for the 8 bits of a code, so both products are exact.
  const high = bitcast(elementwise('and', bitcast(factor, 'int32'), -256), 'float32');
  const [most, rest] = [multiply(real, high), multiply(real, subtract(factor, high))];
  const sum = add(most, term);
  const taken = subtract(sum, most);
  const lost = add(subtract(most, subtract(sum, taken)), subtract(term, taken));
  return add(sum, add(lost, rest));
}

function stepsOf(a: Value, b: Value, formula: CodeFormula): Value {
  const { name, left, right, scale = 1, shift = 0 } = formula;
  const centered = (codes: Value, { zero }: CodeMapping): Value =>
    subtract(convert(codes, 'float32'), zero);
  if (name === 'scaledProduct') {
    return add(multiply(multiply(centered(a, left), centered(b, right)), scale), shift);
  }
  if (name !== 'fusedAdd') {
    return divide(elementwise(name, realsOf(a, left), realsOf(b, right)), scale);
  }
  const plus = (codes: Value, mapping: CodeMapping, term: Value): Value =>
    fusedProduct(centered(codes, mapping), scalar('float32', mapping.scale), term);
  return plus(a, left, plus(b, right, scalar('float32', shift)));
}
