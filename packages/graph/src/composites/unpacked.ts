// Products with weights that a model makes real by itself, from codes or from floats of 16 bits.

import { convert } from '../ir/elementwise.js';
import { gather, transpose } from '../ir/layout.js';
import { is, operand, sizeOf, type Value } from '../ir/value.js';
import { Composite, type Support } from './composite.js';
import { halfMatrix } from './halves.js';
import { packedDense } from './packed.js';
import type { PackedMatrix } from './packed-matrix.js';

const SWAPPED = [1, 0];

/** Its operands are a matrix's parts. */
const UNPACKED = new Composite<{ readonly packing: Omit<PackedMatrix, 'parts'> }>({
  expand: (node, { packing }) => packing.coding.decode(node.operands, packing.depth),
  call: () => undefined,
});

/** The float32 `[rows, depth]` of a matrix. A layer that takes it leaves it packed. */
export function unpacked({ parts, ...packing }: PackedMatrix): Value {
  const shape = [sizeOf(parts[0], 0), packing.depth];
  return UNPACKED.make({ packing }, parts, { dtype: 'float32', shape });
}

/** Finds a product with weights that can stay packed, or rows of a table that need not be widened whole. */
export function matchPacked(value: Value, support: Support): Value | undefined {
  if (value.isFixed) return undefined;
  if (is(value, 'gather')) return fromNarrowTable(value);
  if (!is(value, 'dot')) return undefined;
  const [x, weights] = value.operands as [Value, Value];
  if (!weights.isFixed || weights.shape.length !== 2 || weights.shape.includes(0)) return undefined;
  if (x.dtype !== 'float32' && !isHalf(x)) return undefined;
  const matrix = matrixBehind(transpose(weights, SWAPPED));
  // A compiler has products of its own for such floats.
  if (!matrix || (matrix.parts[0].dtype === x.dtype && !support.takesSteps)) return undefined;
  return convert(packedDense(convert(x, 'float32'), matrix), value.dtype);
}

function fromNarrowTable(value: Value<'gather'>): Value | undefined {
  const [table, indices] = value.operands as [Value, Value];
  if (!table.isFixed || !isWidened(table)) return undefined;
  return convert(gather(operand(table), indices, value.operation.axis), value.dtype);
}

function matrixBehind(rows: Value): PackedMatrix | undefined {
  const packing = UNPACKED.attributesOf(rows)?.packing;
  if (packing) return { ...packing, parts: rows.operands as PackedMatrix['parts'] };
  const source = is(rows, 'transpose') ? operand(rows) : rows;
  if (!is(source, 'convert')) return halfMatrix(rows);
  const before = source === rows ? operand(source) : transpose(operand(source), SWAPPED);
  if (isWidened(source)) return halfMatrix(before);
  return (
    (isHalf(rows) && UNPACKED.attributesOf(before) && matrixBehind(before)) || halfMatrix(rows)
  );
}

function isWidened(x: Value): boolean {
  return is(x, 'convert') && x.dtype === 'float32' && isHalf(operand(x));
}

function isHalf({ dtype }: Value): boolean {
  return dtype === 'float16' || dtype === 'bfloat16';
}
