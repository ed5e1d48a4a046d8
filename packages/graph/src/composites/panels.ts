// Packed weights as the kernels of steps take them: in panels of 32 rows, laid out once on the device.

import type { Kernels } from '@tensorport/core';
import { GGML_TYPES } from '@tensorport/core/backend';
import { exact } from '../ir/dim.js';
import { callStep } from '../ir/kernel.js';
import { narrow, reshape } from '../ir/layout.js';
import { sizeOf, type Value } from '../ir/value.js';
import type { PackedMatrix } from './packed-matrix.js';

const PANEL_ROWS = 32;
const MOST_DEPTH = 2 ** 24;
/** Floats of 16 bits are padded to whole blocks of so many. */
const HALVES_BLOCK = 32;
const TABLE_LENGTH = 16;

/** These serve only for a product's input, so ggml has no product for them as weights. */
const INPUT_TYPES = ['Q8_1', 'Q8_K'];

/** Weights for a kernel, and the attributes that describe them to it. */
export interface Panels {
  readonly panels: Value;
  readonly attributes: Readonly<Record<string, string | number>>;
}

interface Layout {
  readonly operands: readonly Value[];
  /** What each row adds to its panel. */
  readonly rowBytes: number;
  readonly attributes?: Readonly<Record<string, number>>;
}

/** The panels of `count` matrices, or nothing if the client does not take this coding. */
export function panelsOf(matrix: PackedMatrix, kernels: Kernels, count = 1): Panels | undefined {
  const { coding, depth, parts } = matrix;
  if (!kernels.packedPanels || depth < 1 || depth > MOST_DEPTH) return undefined;
  const rows = exact(sizeOf(parts[0], 0)) / count;
  const layout = rows > 0 && layoutOf(matrix);
  if (!layout) return undefined;
  const attributes = { coding: coding.name, depth, ...layout.attributes };
  const shape = [count, Math.ceil(rows / PANEL_ROWS), (layout.rowBytes * PANEL_ROWS) / 4];
  const type = { dtype: 'uint32', shape } as const;
  return { panels: callStep(kernels.packedPanels, layout.operands, attributes, type), attributes };
}

function layoutOf(matrix: PackedMatrix): Layout | undefined {
  const { coding, depth, parts, roundsInput } = matrix;
  if (coding.name === 'float16' || coding.name === 'bfloat16') {
    return { operands: parts, rowBytes: 2 * HALVES_BLOCK * Math.ceil(depth / HALVES_BLOCK) };
  }
  if (coding.name === 'nBits' || coding.name === 'table4') return scaledLayoutOf(matrix);
  const isKnown = Object.values(GGML_TYPES).some(
    ({ name, dtype }) => name === coding.name && !dtype,
  );
  if (!isKnown || !roundsInput || INPUT_TYPES.includes(coding.name)) return undefined;
  return { operands: parts, rowBytes: exact(sizeOf(parts[0], 1)) };
}

function scaledLayoutOf({ coding, parts }: PackedMatrix): Layout | undefined {
  const { bits = 4, blockSize } = coding.attributes as { bits?: number; blockSize: number };
  const isPowerOfTwo = Number.isInteger(Math.log2(blockSize));
  if (!isPowerOfTwo || blockSize < 16 || blockSize > MOST_DEPTH) return undefined;
  if (![2, 4, 8].includes(bits)) return undefined;
  const [codes, scales, third] = parts as [Value, Value, Value?];
  const blocks = exact(sizeOf(scales, 1));
  const rowBytes = blocks * ((blockSize * bits) / 8 + 4);
  if (coding.name === 'table4') {
    const table = reshape(narrow(third as Value, 0, 0, 1), [TABLE_LENGTH]);
    return { operands: [codes, scales, table], rowBytes: rowBytes + 4, attributes: { blockSize } };
  }
  const zeroBytes = third ? (third.dtype === 'uint8' ? 1 : 4) : 0;
  const attributes = { bits, blockSize, zeroBytes };
  return { operands: parts, rowBytes: rowBytes + blocks * zeroBytes, attributes };
}
