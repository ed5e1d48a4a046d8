// Reads MLIR's generic form, as the compiler prints it. Unlike the text that people write, it has
// one spelling for every operation, starts each on a new line and gives all of its types.

/** A ranked tensor type. A dynamic size is `NaN`. */
export interface Type {
  readonly shape: readonly number[];
  readonly element: string;
}

/** An operation, as parts of the text. */
export interface Operation {
  readonly indent: string;
  /** `%0`, or `%0:2` for two results. Empty if there are none. */
  readonly results: string;
  readonly name: string;
  readonly operands: readonly string[];
  /** The rest of its first line. */
  readonly rest: string;
}

const OPERATION = /^( *)(?:(%[\w#:]+) = )?"([\w.]+)"\(([^)]*)\)/;
const TENSOR = /tensor<[^<>]*(?:<[^<>]*>[^<>]*){0,16}>/g;

export function operationOn(line: string): Operation | undefined {
  const match = OPERATION.exec(line);
  if (!match) return undefined;
  const [head, indent = '', results = '', name = '', operands = ''] = match;
  return { indent, results, name, operands: operands.split(', '), rest: line.slice(head.length) };
}

/** The tensor types that `text` spells, in order. */
export function tensorsIn(text: string): string[] {
  return text.match(TENSOR) ?? [];
}

export function parseType(text: string): Type {
  const [, sizes = '', element = ''] = /^tensor<([\d?x]*x|)(\w+(?:<\w+>)?)/.exec(text) ?? [];
  return { shape: sizes.split('x').slice(0, -1).map(Number), element };
}

export function printType({ shape, element }: Type): string {
  return `tensor<${[...shape.map((size) => (Number.isNaN(size) ? '?' : size)), element].join('x')}>`;
}

/** The operands' and the results' types, from the last line of an operation. */
export function signatureOn(line: string): { operands: Type[]; results: Type[] } {
  const [operands = '', results = ''] = line.slice(line.lastIndexOf(' : (')).split(' -> ', 2);
  return {
    operands: tensorsIn(operands).map(parseType),
    results: tensorsIn(results).map(parseType),
  };
}

/** The numbers of an attribute, whether it is one number, a list or an array. Absent is empty. */
export function integersOf(text: string, attribute: string): number[] {
  const value = new RegExp(`\\b${attribute} = (?:\\[|array<i64:?)?([\\d, ]*)`).exec(text)?.[1];
  return value?.match(/\d+/g)?.map(Number) ?? [];
}

/** The line that ends an operation, and so gives its types. */
export function lastLineOf(lines: readonly string[], first: number, operation: Operation): number {
  let last = first;
  if (operation.rest.endsWith('({')) {
    while (lines[last]?.startsWith(`${operation.indent}})`) === false) last++;
  }
  return last;
}
