// IREE trusts the indices of gathers and scatters. These rewrites keep them within bounds, and
// keep batched products from a fusion that IREE gets wrong.

import { TensorportError } from '@tensorport/core/backend';
import { Block, type Value } from './block.js';
import {
  integersOf,
  lastLineOf,
  type Operation,
  operationOn,
  printType,
  signatureOn,
  type Type,
} from './generic-form.js';

/** An operation that is being rewritten, and the lines that go around it. */
interface Site {
  readonly operation: Operation;
  readonly operands: Value[];
  readonly results: Type[];
  readonly before: Block;
  readonly after: Block;
  /** What the operation calls its results. */
  name: string;
}

const GUARDS = new Map(
  Object.entries({
    'stablehlo.gather': guardGather,
    'stablehlo.torch_index_select': guardIndexSelect,
    'stablehlo.scatter': guardScatter,
    'stablehlo.dot_general': guardBatchedProduct,
  }),
);

/** The program, with no access out of bounds. */
export function withGuards(program: readonly string[]): string[] {
  const lines = [...program];
  for (const [at, line] of program.entries()) {
    const operation = operationOn(line);
    if (!operation) continue;
    const guard = GUARDS.get(operation.name);
    if (guard) rewrite(lines, at, operation, guard);
  }
  return lines;
}

function rewrite(
  lines: string[],
  first: number,
  operation: Operation,
  guard: (site: Site) => void,
) {
  const last = lastLineOf(lines, first, operation);
  const types = signatureOn(lines[last] ?? '');
  const site: Site = {
    operation,
    operands: types.operands.map((type, at) => ({ ...type, name: operation.operands[at] ?? '' })),
    results: types.results,
    before: new Block(`before${first}`),
    after: new Block(`after${first}`),
    name: operation.results,
  };
  guard(site);
  const names = site.operands.map(({ name }) => name).join(', ');
  const head = `${site.name} = "${operation.name}"(${names})${operation.rest}`;
  lines[first] = [...site.before.lines, head].join('\n');
  const ending = lines[last] ?? '';
  const signature = `(${site.operands.map(printType)}) -> (${site.results.map(printType)})`;
  const retyped = `${ending.slice(0, ending.lastIndexOf(' : ('))} : ${signature}`;
  lines[last] = [retyped, ...site.after.lines].join('\n');
}

/** Data tiling packs all but the first matrix wrongly if it fuses the packing with an operand's producer. */
function guardBatchedProduct({ operation, operands, before }: Site): void {
  if (integersOf(operation.rest, 'lhs_batching_dimensions').length === 0) return;
  for (const [at, operand] of operands.entries()) {
    operands[at] = before.add('optimization_barrier', [operand], operand);
  }
}

/** IREE clamps a gather's indices unless it can turn it into a selection along one axis. */
function guardGather(site: Site): void {
  const { rest } = site.operation;
  const [axis, ...others] = integersOf(rest, 'start_index_map');
  if (axis === undefined || others.length > 0) return;
  clampIndices(site, axis, integersOf(rest, 'slice_sizes')[axis] ?? 1);
}

function guardIndexSelect(site: Site): void {
  const axis = Number(/\bdim = (-?\d+)/.exec(site.operation.rest)?.[1]);
  clampIndices(site, axis < 0 ? axis + (site.operands[0]?.shape.length ?? 0) : axis, 1);
}

function clampIndices({ operands, before }: Site, axis: number, sliceSize: number): void {
  const [operand, given] = operands as [Value, Value];
  const indices = widen(before, given);
  const scalar = { shape: [], element: indices.element };
  const int32 = { shape: [], element: 'i32' };
  const known = operand.shape[axis] ?? Number.NaN;
  const size = Number.isNaN(known)
    ? before.add(
        'convert',
        [before.add('get_dimension_size', [operand], int32, `dimension = ${axis}`)],
        scalar,
      )
    : before.constant(known, scalar);
  const limit = before.add('subtract', [size, before.constant(sliceSize, scalar)], scalar);
  operands[1] = before.add('clamp', [before.constant(0, scalar), indices, limit], indices);
}

/** Indices in a signed type that holds any size. IREE reads unsigned ones as if they were signed. */
function widen(block: Block, indices: Value): Value {
  const { element } = indices;
  if (element === 'i32' || element === 'i64') return indices;
  if (element !== 'ui32' && element !== 'ui64') {
    return block.add('convert', [indices], { ...indices, element: 'i32' });
  }
  const scalar = { shape: [], element };
  const largest = block.constant(element === 'ui32' ? 2 ** 31 - 1 : 2 ** 52, scalar);
  const clamped = block.add('clamp', [block.constant(0, scalar), indices, largest], indices);
  return block.add('convert', [clamped], { ...indices, element: element.slice(1) });
}

/**
 * IREE writes an update that is out of bounds, where XLA drops it. So the operands grow a margin
 * that takes such updates, and the results lose it again.
 */
function guardScatter(site: Site): void {
  const { operation, operands, results, before, after } = site;
  const axes = integersOf(operation.rest, 'scatter_dims_to_operand_dims');
  const [axis] = axes;
  if (axis === undefined) return;
  if (operands.some(({ shape }) => shape.some(Number.isNaN))) {
    const detail = 'IREE cannot keep a scatter with dynamic sizes within bounds.';
    throw new TensorportError('UNSUPPORTED', detail, { fix: 'Give its operands static sizes.' });
  }
  const { shape } = operands[0] as Value;
  const window = windowOf(site);
  const limits = axes.map((at) => (shape[at] ?? 0) - (window[at] ?? 1));
  const spare = axes.map((at) => (at === axis ? (shape[at] ?? 0) : 0));
  const indices = widen(before, operands[results.length] as Value);
  const vectorAxis = integersOf(operation.rest, 'index_vector_dim')[0] ?? 0;
  operands[results.length] = redirect(before, indices, vectorAxis, limits, spare);

  const margin = shape.map((_, at) => (at === axis ? (window[at] ?? 1) : 0));
  const grown = before.freshName();
  site.name = `${grown}:${results.length}`;
  const trimmed = results.map((type, at) => {
    const operand = before.pad(operands[at] as Value, margin);
    operands[at] = operand;
    results[at] = operand;
    return after.slice({ ...operand, name: `${grown}#${at}` }, type);
  });
  after.alias(operation.results, trimmed);
}

/** The size of an update along each of the operand's axes. */
function windowOf({ operation: { rest }, operands }: Site): number[] {
  const absent = ['inserted_window_dims', 'input_batching_dims'].flatMap((name) =>
    integersOf(rest, name),
  );
  const sizes = integersOf(rest, 'update_window_dims').map((at) => operands.at(-1)?.shape[at]);
  return (operands[0]?.shape ?? []).map((_, at) =>
    absent.includes(at) ? 1 : (sizes.shift() ?? 1),
  );
}

/** Replaces with `spare` each index vector that has a component below 0 or above its limit. */
function redirect(
  block: Block,
  indices: Value,
  vectorAxis: number,
  limits: readonly number[],
  spare: readonly number[],
): Value {
  const { shape, element } = indices;
  const spread = (vector: readonly number[]) =>
    vector.length === 1
      ? block.constant(vector[0] ?? 0, indices)
      : block.broadcast(block.constant(vector, { shape: [vector.length], element }), shape, [
          vectorAxis,
        ]);
  const clamped = block.add(
    'clamp',
    [block.constant(0, indices), indices, spread(limits)],
    indices,
  );
  const fits = block.compare(indices, 'EQ', clamped);
  const allFit = limits.length === 1 ? fits : allAlong(block, fits, vectorAxis);
  return block.add('select', [allFit, indices, spread(spare)], indices);
}

/** In each place, whether all of `flags` along `axis` are true. */
function allAlong(block: Block, flags: Value, axis: number): Value {
  const { shape } = flags;
  const column = { ...flags, shape: shape.map((size, at) => (at === axis ? 1 : size)) };
  const all = Array.from({ length: shape[axis] ?? 0 }, (_, position) =>
    block.slice(
      flags,
      column,
      shape.map((_, at) => (at === axis ? position : 0)),
    ),
  ).reduce((left, right) => block.add('and', [left, right], column));
  return block.broadcast(all, shape, [...shape.keys()]);
}
