import { printType, type Type } from './generic-form.js';

export interface Value extends Type {
  readonly name: string;
}

/** StableHLO to insert into a program. Its prefix keeps its values' names apart from all others. */
export class Block {
  readonly lines: string[] = [];
  readonly #prefix: string;
  #count = 0;

  constructor(prefix: string) {
    this.#prefix = prefix;
  }

  freshName(): string {
    return `%${this.#prefix}_${this.#count++}`;
  }

  add(operation: string, operands: readonly Value[], type: Type, attributes = ''): Value {
    const name = this.freshName();
    const types = `(${operands.map(printType)}) -> ${printType(type)}`;
    this.lines.push(
      `${name} = "stablehlo.${operation}"(${namesOf(operands)}) {${attributes}} : ${types}`,
    );
    return { shape: type.shape, element: type.element, name };
  }

  /** Defines `results`, such as `%0:2`, as `values`. The compiler folds the cast away. */
  alias(results: string, values: readonly Value[]): void {
    const types = values.map(printType);
    const cast = `builtin.unrealized_conversion_cast ${namesOf(values)} : ${types} to ${types}`;
    this.lines.push(`${results} = ${cast}`);
  }

  /**
   * `compute` of each element. As one operation it suits dynamic sizes, and leaves IREE nothing to
   * fuse. Scalars get no such operation, which the body of a reduction could not hold.
   */
  map(
    operands: readonly Value[],
    compute: (body: Block, elements: readonly Value[]) => Value,
  ): Value {
    const [first] = operands as [Value];
    if (first.shape.length === 0) return compute(this, operands);
    const body = new Block(`${this.#prefix}_body${this.#count}`);
    const elements = operands.map(({ element }) => ({
      shape: [],
      element,
      name: body.freshName(),
    }));
    const result = compute(body, elements);
    const name = this.freshName();
    const type = { shape: first.shape, element: result.element };
    const types = `(${operands.map(printType)}) -> ${printType(type)}`;
    this.lines.push(
      `${name} = "stablehlo.map"(${namesOf(operands)}) ({`,
      `^bb0(${elements.map((element) => `${element.name}: ${printType(element)}`)}):`,
      ...body.lines,
      `stablehlo.return ${result.name} : ${printType(result)}`,
      `}) {${arrays({ dimensions: [...first.shape.keys()] })}} : ${types}`,
    );
    return { ...type, name };
  }

  constant(value: number | readonly number[], type: Type): Value {
    return this.add(
      'constant',
      [],
      type,
      `value = dense<${JSON.stringify(value)}> : ${printType(type)}`,
    );
  }

  compare(left: Value, direction: 'EQ' | 'LT', right: Value): Value {
    const attributes = `comparison_direction = #stablehlo<comparison_direction ${direction}>`;
    return this.add('compare', [left, right], { ...left, element: 'i1' }, attributes);
  }

  broadcast(value: Value, shape: readonly number[], axes: readonly number[]): Value {
    const attributes = arrays({ broadcast_dimensions: axes });
    return this.add('broadcast_in_dim', [value], { ...value, shape }, attributes);
  }

  /** Adds `margin` zeros at the end of each axis. */
  pad(value: Value, margin: readonly number[]): Value {
    const zero = this.constant(0, { shape: [], element: 'i32' });
    const filler = this.add('convert', [zero], { ...value, shape: [] });
    const none = margin.map(() => 0);
    const shape = value.shape.map((size, axis) => size + (margin[axis] ?? 0));
    const attributes = arrays({
      edge_padding_low: none,
      edge_padding_high: margin,
      interior_padding: none,
    });
    return this.add('pad', [value, filler], { ...value, shape }, attributes);
  }

  slice(value: Value, type: Type, start = type.shape.map(() => 0)): Value {
    const attributes = arrays({
      start_indices: start,
      limit_indices: type.shape.map((size, axis) => size + (start[axis] ?? 0)),
      strides: start.map(() => 1),
    });
    return this.add('slice', [value], type, attributes);
  }
}

function namesOf(values: readonly Value[]): string {
  return values.map(({ name }) => name).join(', ');
}

function arrays(attributes: Readonly<Record<string, readonly number[]>>): string {
  return Object.entries(attributes)
    .map(([name, values]) => `${name} = array<i64${values.length > 0 ? `: ${values}` : ''}>`)
    .join(', ');
}
