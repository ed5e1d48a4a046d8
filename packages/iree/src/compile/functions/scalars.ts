import type { Block, Value } from '../block.js';

/** A value, or a number that takes the type of the other operands. */
export type Operand = Value | number | bigint;

/** How a float is laid out. */
interface Format {
  readonly element: string;
  /** The integer of the same width. */
  readonly integer: string;
  readonly fractionBits: number;
  /** What is added to the exponent, and also the greatest exponent. */
  readonly bias: number;
}

const FLOAT32: Format = { element: 'f32', integer: 'i32', fractionBits: 23, bias: 127 };
const FLOAT64: Format = { element: 'f64', integer: 'i64', fractionBits: 52, bias: 1023 };

/** The format in which a float's functions are computed. */
export function formatOf({ element }: Value): Format {
  return element === 'f64' ? FLOAT64 : FLOAT32;
}

/** Writes arithmetic on single numbers into a block. */
export class Scalars {
  readonly #block: Block;

  constructor(block: Block) {
    this.#block = block;
  }

  /** An operation whose operands and result all have one type. */
  apply(name: string, ...operands: Operand[]): Value {
    const values = this.#typed(operands);
    return this.#block.add(name, values, values[0] as Value);
  }

  readonly add = (a: Operand, b: Operand): Value => this.apply('add', a, b);
  readonly subtract = (a: Operand, b: Operand): Value => this.apply('subtract', a, b);
  readonly multiply = (a: Operand, b: Operand): Value => this.apply('multiply', a, b);
  readonly divide = (a: Operand, b: Operand): Value => this.apply('divide', a, b);
  readonly and = (a: Operand, b: Operand): Value => this.apply('and', a, b);
  readonly or = (a: Operand, b: Operand): Value => this.apply('or', a, b);
  readonly shiftLeft = (a: Operand, b: Operand): Value => this.apply('shift_left', a, b);
  readonly shiftRight = (a: Operand, b: Operand): Value => this.apply('shift_right_logical', a, b);
  readonly abs = (x: Value): Value => this.apply('abs', x);
  readonly less = (a: Operand, b: Operand): Value => this.#compare(a, 'LT', b);
  readonly equal = (a: Operand, b: Operand): Value => this.#compare(a, 'EQ', b);

  readonly select = (condition: Value, a: Operand, b: Operand): Value => {
    const values = this.#typed([a, b]);
    return this.#block.add('select', [condition, ...values], values[0] as Value);
  };

  readonly convert = (x: Value, element: string): Value =>
    x.element === element ? x : this.#block.add('convert', [x], { shape: [], element });

  readonly bitsOf = (x: Value): Value =>
    this.#block.add('bitcast_convert', [x], { shape: [], element: formatOf(x).integer });

  readonly fromBits = (bits: Value): Value =>
    this.#block.add('bitcast_convert', [bits], { shape: [], element: `f${bits.element.slice(1)}` });

  /** NaN becomes `low`. */
  readonly clamp = (x: Value, low: number, high: number): Value =>
    this.select(this.less(low, x), this.select(this.less(x, high), x, high), low);

  /** It reads the bits, since a GPU's compiler may assume that every float equals itself. */
  readonly isNan = (x: Value): Value =>
    this.less(this.bitsOf(this.constant(Infinity, x.element)), this.bitsOf(this.abs(x)));

  /** True for -0 too. */
  readonly hasSign = (x: Value): Value => this.less(this.bitsOf(x), 0);

  readonly negateIf = (condition: Value, x: Value): Value =>
    this.select(condition, this.apply('negate', x), x);

  /** The coefficients start with the constant. */
  readonly polynomial = (x: Value, coefficients: readonly number[]): Value =>
    (coefficients as Operand[]).reduceRight((sum, next) =>
      this.add(this.multiply(sum, x), next),
    ) as Value;

  /** 2ⁿ for an integer `n` from 1 - bias to bias, as the float of the same width. */
  readonly powerOfTwo = (n: Value): Value => {
    const { bias, fractionBits } = n.element === 'i64' ? FLOAT64 : FLOAT32;
    return this.fromBits(this.shiftLeft(this.add(n, bias), fractionBits));
  };

  readonly constant = (number: number | bigint, element: string): Value => {
    const text = element.startsWith('f') ? floatText(Number(number), element) : `${number}`;
    const value = `value = dense<${text}> : tensor<${element}>`;
    return this.#block.add('constant', [], { shape: [], element }, value);
  };

  #compare(a: Operand, direction: 'EQ' | 'LT', b: Operand): Value {
    const [left, right] = this.#typed([a, b]) as [Value, Value];
    return this.#block.compare(left, direction, right);
  }

  #typed(operands: readonly Operand[]): Value[] {
    const { element } = operands.find((operand) => typeof operand === 'object') as Value;
    return operands.map((x) => (typeof x === 'object' ? x : this.constant(x, element)));
  }
}

/** Its bits, which is how MLIR spells infinity and NaN. */
function floatText(number: number, element: string): string {
  const { buffer } = element === 'f64' ? Float64Array.of(number) : Float32Array.of(number);
  return `0x${Buffer.from(buffer).reverse().toString('hex')}`;
}

/** `term(0)` to `term(count - 1)`. */
export function terms(count: number, term: (index: number) => number): number[] {
  return Array.from({ length: count }, (_, index) => term(index));
}

export function factorial(n: number): number {
  return n < 2 ? 1 : n * factorial(n - 1);
}
