import { type DType, hostTensor } from '@tensorport/core';
import { bytesOf, checkShape, DTYPES, mlirType } from '@tensorport/core/backend';

/** A value in the text: its name, and its type with every size known. */
export interface Register {
  readonly name: string;
  readonly dtype: DType;
  readonly shape: readonly number[];
}

export type Type = Omit<Register, 'name'>;

type Attributes = Readonly<Record<string, string>>;

export function namesText(registers: readonly Register[]): string {
  return registers.map(({ name }) => name).join(', ');
}

export function typesText(types: readonly Type[]): string {
  return types.map(mlirType).join(', ');
}

export function parametersText(registers: readonly Register[]): string {
  return registers.map((register) => `${register.name}: ${mlirType(register)}`).join(', ');
}

export function arrayText(integers: readonly number[]): string {
  return integers.length > 0 ? `array<i64: ${integers.join(', ')}>` : 'array<i64>';
}

export function listText(integers: readonly number[]): string {
  return `[${integers.join(', ')}]`;
}

/** Floats are written as bits, which is exact and covers infinity and NaN. */
export function elementText(dtype: DType, element: number | bigint): string {
  const { kind } = DTYPES[dtype];
  if (kind === 'bool') return element ? 'true' : 'false';
  if (kind === 'complex') return `(${element}.0, 0.0)`;
  if (kind !== 'float') return `${element}`;
  const bytes = bytesOf(hostTensor(dtype, [], [element]).data);
  return `0x${Buffer.from(bytes).reverse().toString('hex')}`;
}

/** The body of a StableHLO function. Nothing that a model's file names ever reaches it. */
export class Writer {
  readonly lines: string[] = [];
  /** The operations of the present region. Padding repeats many, and each costs compile time. */
  #written = new Map<string, Register[]>();
  #count = 0;

  register(type: Type): Register {
    // XLA ends the process on an element count that overflows.
    const shape = checkShape(type.shape, 'a value inside the model');
    return { name: `%${this.#count++}`, dtype: type.dtype, shape };
  }

  /** Writes an operation in MLIR's generic form. A name with no dialect is StableHLO's. */
  write(
    name: string,
    operands: readonly Register[],
    type: Type,
    attributes: Attributes = {},
    regions = '',
  ): Register {
    return this.writeMany(name, operands, [type], attributes, regions)[0] as Register;
  }

  writeMany(
    name: string,
    operands: readonly Register[],
    types: readonly Type[],
    attributes: Attributes = {},
    regions = '',
  ): Register[] {
    const fields = Object.entries(attributes).map(([key, text]) => `${key} = ${text}`);
    const text = [
      `"${name.includes('.') ? name : `stablehlo.${name}`}"(${namesText(operands)})`,
      regions && ` (${regions})`,
      fields.length > 0 ? ` {${fields.join(', ')}}` : '',
      ` : (${typesText(operands)}) -> (${typesText(types)})`,
    ].join('');
    const earlier = this.#written.get(text);
    if (earlier) return earlier;
    const results = types.map((type) => this.register(type));
    this.#written.set(text, results);
    this.lines.push(`  ${namesText(results)} = ${text}`);
    return results;
  }

  /** A region that takes values of `types`, and gives what `compute` makes of them. */
  region<const T extends readonly Type[]>(
    types: T,
    compute: (...parameters: { [K in keyof T]: Register }) => readonly Register[],
  ): string {
    const parameters = types.map((type) => this.register(type));
    const start = this.lines.length;
    const outer = this.#written;
    this.#written = new Map();
    const results = compute(...(parameters as { [K in keyof T]: Register }));
    this.#written = outer;
    const body = this.lines.splice(start).join('\n');
    const end = `stablehlo.return ${namesText(results)} : ${typesText(results)}`;
    return `{ ^bb0(${parametersText(parameters)}):\n${body}\n  ${end} }`;
  }

  /** A region that takes two scalars and gives one. */
  combiner(dtype: DType, compute: (a: Register, b: Register) => Register): string {
    const type = { dtype, shape: [] };
    return this.region([type, type], (a, b) => [compute(a, b)]);
  }

  /** One element fills the whole shape. */
  constant(type: Type, elements: readonly (number | bigint)[]): Register {
    const texts = type.shape.includes(0) ? [] : elements.map((x) => elementText(type.dtype, x));
    const isNested = texts.length > 1;
    const shape = isNested ? [texts.length] : type.shape;
    const flat = { dtype: type.dtype, shape };
    const value = `dense<${isNested ? `[${texts.join(', ')}]` : texts.join('')}> : ${mlirType(flat)}`;
    return this.reshape(this.write('constant', [], flat, { value }), type.shape);
  }

  reshape(x: Register, shape: readonly number[]): Register {
    if (x.shape.join() === shape.join()) return x;
    return this.write('reshape', [x], { dtype: x.dtype, shape });
  }
}
