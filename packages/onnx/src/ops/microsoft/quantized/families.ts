import type { Family } from '../../operator.js';

/** What onnxruntime's quantizer and optimizer write. */
export const QUANTIZED: readonly Family[] = [];
