import { mlirType, quote, TensorportError, type TensorType } from '@tensorport/core/backend';
import { parseType, printType, tensorsIn } from './generic-form.js';

/** The scope of the parameters that stand for bound constants. Their keys are their positions. */
export const CONSTANTS_SCOPE = 'tensorport.constants';
const BODY = 'tensorport.body';
const FUNCTION = '  "func.func"() ';
const TYPE = 'function_type = ';

interface Definition {
  readonly line: number;
  readonly name: string;
  readonly parameters: string;
  readonly results: string;
}

/**
 * The module with `entryPoint` as its only public function. That one no longer takes `constants`,
 * and reads them from IREE parameters, which the compiler packs once when the module loads.
 */
export function withEntryPoint(
  lines: readonly string[],
  entryPoint: string,
  constants: readonly TensorType[],
): string[] {
  const definitions = definitionsIn(lines);
  const entry = definitions.find(({ name }) => name === entryPoint);
  if (!entry) {
    const names = definitions.map(({ name }) => quote(name)).join(', ') || 'none';
    const detail = `the program has no function ${quote(entryPoint)}. Its functions are: ${names}.`;
    throw new TensorportError('NOT_FOUND', detail);
  }
  const rewritten = lines.map((line) => renameCallee(line, entryPoint));
  for (const { line, name } of definitions) {
    rewritten[line] = (lines[line] ?? '').replace(
      /sym_name = "[^"]*"(?:, sym_visibility = "\w+")?/,
      () => `sym_name = "${name === entryPoint ? BODY : name}", sym_visibility = "private"`,
    );
  }
  rewritten.splice(entry.line, 0, ...wrapper(entry, constants));
  return rewritten;
}

function definitionsIn(lines: readonly string[]): Definition[] {
  return lines.flatMap((text, line) => {
    const named = text.startsWith(FUNCTION) && /, sym_name = "([^"]*)"/.exec(text);
    if (!named) return [];
    // The properties are in the order of their names, and those before the type may hold any text.
    const type = text.slice(text.lastIndexOf(TYPE, named.index) + TYPE.length, named.index);
    const arrow = type.indexOf(' -> ');
    const [results = ''] = type
      .slice(arrow + ' -> '.length)
      .split(/, (?:no_inline|res_attrs)\b/, 1);
    return arrow < 0
      ? []
      : [{ line, name: named[1] ?? '', parameters: type.slice(0, arrow), results }];
  });
}

function renameCallee(line: string, name: string): string {
  return line.replace(/\b(callee = )@"?([^"}, ]+)"?/, (whole, prefix, callee) =>
    callee === name ? `${prefix}@${BODY}` : whole,
  );
}

function wrapper(entry: Definition, constants: readonly TensorType[]): string[] {
  const parameters = typesOf(entry, entry.parameters);
  const results = typesOf(entry, entry.results);
  const inputCount = parameters.length - constants.length;
  if (inputCount < 0) {
    throw new TensorportError(
      'INVALID_ARGUMENT',
      `there are ${constants.length} constants, but ${quote(entry.name)} has only ${parameters.length} parameters.`,
    );
  }
  const names = parameters.map((_, position) => `%p${position}`);
  const inputs = parameters.slice(0, inputCount).map((type, at) => `${names[at]}: ${type}`);
  const outputs = results.map((_, position) => `%r${position}`).join(', ');
  const call = `func.call @${BODY}(${names.join(', ')}) : ${entry.parameters} -> ${entry.results}`;
  return [
    ...constants.map(declareConstant),
    `func.func public @"${entry.name}"(${inputs.join(', ')}) -> ${entry.results} {`,
    ...constants.flatMap((constant, key) =>
      loadConstant(constant, key, `%p${inputCount + key}`, parameters[inputCount + key] ?? ''),
    ),
    ...(outputs ? [`${outputs} = ${call}`, `return ${outputs} : ${results}`] : [call, 'return']),
    '}',
  ];
}

function typesOf({ name }: Definition, list: string): string[] {
  const types = tensorsIn(list);
  if (types.join(', ') === list.replace(/^\((.*)\)$/, '$1')) return types;
  const detail = `${quote(name)} must take and give only tensors, but has ${quote(list)}.`;
  throw new TensorportError('UNSUPPORTED', detail);
}

/** IREE's globals cannot be unsigned. */
function storedType(constant: TensorType): string {
  return mlirType(constant).replace('ui', 'i');
}

function declareConstant(constant: TensorType, key: number): string {
  const parameter = `#flow.parameter.named<"${CONSTANTS_SCOPE}"::"${key}">`;
  return `util.global private @${CONSTANTS_SCOPE}.${key} = ${parameter} : ${storedType(constant)}`;
}

function loadConstant(constant: TensorType, key: number, name: string, wanted: string): string[] {
  const [stored, given] = [storedType(constant), mlirType(constant)];
  const { shape, element } = parseType(wanted);
  const sizes = shape.map((size, axis) =>
    Number.isNaN(size) ? (constant.shape[axis] ?? 0) : size,
  );
  if (printType({ shape: sizes, element }) !== given) {
    const detail = `constant ${key} must be ${wanted}, but is ${given}.`;
    throw new TensorportError('INVALID_ARGUMENT', detail);
  }
  return [
    `%stored${key} = util.global.load immutable @${CONSTANTS_SCOPE}.${key} : ${stored}`,
    `%typed${key} = stablehlo.convert %stored${key} : (${stored}) -> ${given}`,
    `${name} = tensor.cast %typed${key} : ${given} to ${wanted}`,
  ];
}
