// IREE takes one operand's dynamic size for all that StableHLO requires to equal it, and checks none.

import { integersOf, lastLineOf, operationOn, parseType, tensorsIn } from './generic-form.js';

/** How the message of a failed check starts. */
export const SIZES_DISAGREE = 'dynamic sizes disagree';

/** The bytes by which a loader knows that a module has these checks. */
export const CHECKS_SIZES = 'tensorport.sizes=checked;';

/** The checks are assertions, which optimization would remove. */
export const KEEP_CHECKS = '--iree-opt-strip-assertions=false';

const BROADCAST = 'stablehlo.dynamic_broadcast_in_dim';
const SAME_SHAPES = new Set(
  `add and atan2 clamp compare complex divide map maximum minimum multiply or power reduce remainder
  select shift_left shift_right_arithmetic shift_right_logical sort subtract xor`
    .split(/\s+/)
    .map((name) => `stablehlo.${name}`),
);

/** An operand or a result. */
interface Tensor {
  readonly name: string;
  readonly role: string;
  readonly type: string;
  readonly shape: readonly number[];
}

type Axis = readonly [tensor: Tensor, axis: number];
type Pair = readonly [Axis, Axis];

/** The program, with a check on the host for each pair of sizes that could disagree. */
export function withSizeChecks(program: readonly string[]): readonly string[] {
  if (!program.some((line) => /[<x]\?x/.test(line))) return program;
  return program.flatMap((line, at) => {
    const operation = operationOn(line);
    if (!operation?.name.startsWith('stablehlo.')) return line;
    const { name, operands, results } = operation;
    const ending = program[lastLineOf(program, at, operation)] ?? '';
    const tensors = tensorsIn(ending.slice(ending.lastIndexOf(' : ('))).map((type, position) => ({
      name: operands[position] ?? results,
      role: position < operands.length ? `operand ${position}` : 'the result',
      type,
      shape: parseType(type).shape,
    }));
    const given = name === BROADCAST ? tensors : tensors.slice(0, operands.length);
    const checks = pairsOf(name, line, given)
      .filter((pair) => pair.some(([{ shape }, axis]) => Number.isNaN(shape[axis])))
      .flatMap((pair, index) => check(`%size${at}_${index}`, name, pair));
    return name === BROADCAST ? [line, ...checks] : [...checks, line];
  });
}

/** The axes whose sizes must agree. */
function pairsOf(name: string, attributes: string, tensors: readonly Tensor[]): Pair[] {
  const [left, right] = tensors as [Tensor, Tensor];
  const zip = (axes: readonly number[], other: Tensor, others: readonly number[]) =>
    axes.map(
      (axis, at): Pair => [
        [left, axis],
        [other, others[at] ?? 0],
      ],
    );
  const axesOf = (side: string) =>
    ['batching', 'contracting'].flatMap((kind) =>
      integersOf(attributes, `${side}_${kind}_dimensions`),
    );
  if (name === 'stablehlo.dot') return zip([left.shape.length - 1], right, [0]);
  if (name === 'stablehlo.dot_general') return zip(axesOf('lhs'), right, axesOf('rhs'));
  if (name === BROADCAST) {
    const result = tensors.at(-1) as Tensor;
    return zip([...left.shape.keys()], result, integersOf(attributes, 'broadcast_dimensions'));
  }
  const isJoin = name === 'stablehlo.concatenate';
  if (!isJoin && !SAME_SHAPES.has(name)) return [];
  const [free] = isJoin ? integersOf(attributes, 'dimension') : [];
  // A scalar, such as a bound or an initial value, suits any shape.
  const [first, ...others] = tensors.filter(({ shape }) => shape.length > 0);
  if (!first) return [];
  const axes = [...first.shape.keys()].filter((axis) => axis !== free);
  return others.flatMap((other) =>
    axes.map(
      (axis): Pair => [
        [first, axis],
        [other, axis],
      ],
    ),
  );
}

/** A broadcast's operand may also have a size of 1. */
function check(prefix: string, operation: string, pair: Pair): string[] {
  const sizes = pair.flatMap(([{ name, type }, axis], side) =>
    readSize(`${prefix}_size${side}`, name, type, axis),
  );
  const places = pair.map(([{ role }, axis]) => `axis ${axis} of ${role}`).join(' must match ');
  return [
    ...sizes,
    `${prefix}_also = arith.constant ${operation === BROADCAST ? 1 : -1} : index`,
    `${prefix}_same = arith.cmpi eq, ${prefix}_size0, ${prefix}_size1 : index`,
    `${prefix}_spreads = arith.cmpi eq, ${prefix}_size0, ${prefix}_also : index`,
    `${prefix}_fits = arith.ori ${prefix}_same, ${prefix}_spreads : i1`,
    `cf.assert ${prefix}_fits, "${SIZES_DISAGREE}: in a ${operation}, ${places}"`,
  ];
}

/** IREE fails on `tensor.dim` of unsigned elements, so those are cast first. Only the size is computed. */
function readSize(size: string, tensor: string, type: string, axis: number): string[] {
  const signed = type.replace(/(?<=[<x])ui(?=\d)/, 'i');
  const cast = `${size}_signed = stablehlo.bitcast_convert ${tensor} : (${type}) -> ${signed}`;
  return [
    ...(signed === type ? [] : [cast]),
    `${size}_axis = arith.constant ${axis} : index`,
    `${size} = tensor.dim ${signed === type ? tensor : `${size}_signed`}, ${size}_axis : ${signed}`,
  ];
}
