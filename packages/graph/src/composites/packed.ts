// Layers and embeddings whose weights stay as their file has them, in 16 bits or in blocks of fewer.

import { exact, floorDivide } from '../ir/dim.js';
import { callStep } from '../ir/kernel.js';
import { gather, reshape, transpose } from '../ir/layout.js';
import { dot } from '../ir/reduce.js';
import { sizeOf, type Value } from '../ir/value.js';
import { Composite } from './composite.js';
import { productOfChosen } from './expert-product.js';
import type { PackedMatrix } from './packed-matrix.js';
import { panelsOf } from './panels.js';

type Parts = [Value, ...Value[]];
type Packing = Omit<PackedMatrix, 'parts'>;

const PACKED_DENSE = new Composite<Packing>({
  expand(node, { coding, depth }) {
    const [x, ...parts] = node.operands as [Value, ...Value[]];
    return dot(x, transpose(coding.decode(parts, depth), [1, 0]));
  },
  call(node, packing, { kernels }) {
    const [x, ...parts] = node.operands as [Value, ...Parts];
    const laid = kernels.packedDense && panelsOf({ ...packing, parts }, kernels);
    if (!laid) return undefined;
    const attributes = { ...laid.attributes, roundsInput: packing.roundsInput };
    return callStep(kernels.packedDense, [x, laid.panels], attributes, node, 1);
  },
});

const PACKED_ROWS = new Composite<Packing>({
  expand(node, { coding, depth }) {
    const [indices, ...parts] = node.operands as [Value, ...Value[]];
    return coding.decode(
      parts.map((part) => gather(part, indices, 0)),
      depth,
    );
  },
  call(node, packing, { kernels }) {
    const [indices, ...parts] = node.operands as [Value, ...Parts];
    const laid = kernels.packedRows && panelsOf({ ...packing, parts }, kernels);
    if (!laid) return undefined;
    const attributes = { ...laid.attributes, rows: exact(sizeOf(parts[0], 0)) };
    return callStep(kernels.packedRows, [indices, laid.panels], attributes, node);
  },
});

const PACKED_EXPERTS = new Composite<Packing & { readonly count: number }>({
  expand(node, { coding, depth, count }) {
    const [x, choices, ...parts] = node.operands as [Value, Value, ...Value[]];
    const matrices = reshape(coding.decode(parts, depth), [count, sizeOf(node, 2), depth]);
    return productOfChosen(x, choices, transpose(matrices, [0, 2, 1]));
  },
  call(node, { count, ...packing }, { kernels }) {
    const [x, choices, ...parts] = node.operands as [Value, Value, ...Parts];
    const laid = kernels.packedExperts && panelsOf({ ...packing, parts }, kernels, count);
    if (!laid) return undefined;
    const attributes = { ...laid.attributes, roundsInput: packing.roundsInput };
    return callStep(kernels.packedExperts, [x, choices, laid.panels], attributes, node, 1);
  },
});

/** Float32 `[...batch, rows]`, from float32 `[...batch, depth]`. */
export function packedDense(x: Value, { parts, ...packing }: PackedMatrix): Value {
  const shape = x.shape.with(-1, sizeOf(parts[0], 0));
  return PACKED_DENSE.make(packing, [x, ...parts], { dtype: 'float32', shape });
}

/** Float32 `[count, depth]`: the rows that a vector of integers names. Each must be in range. */
export function packedRows({ parts, ...packing }: PackedMatrix, indices: Value): Value {
  const shape = [sizeOf(indices, 0), packing.depth];
  return PACKED_ROWS.make(packing, [indices, ...parts], { dtype: 'float32', shape });
}

/** As `expertProduct`, where `matrix` has the rows of `count` experts, one after another. */
export function packedExperts(
  x: Value,
  choices: Value,
  { parts, ...packing }: PackedMatrix,
  count: number,
): Value {
  const shape = [...choices.shape, floorDivide(sizeOf(parts[0], 0), count)];
  const result = { dtype: 'float32', shape } as const;
  return PACKED_EXPERTS.make({ ...packing, count }, [x, choices, ...parts], result);
}
