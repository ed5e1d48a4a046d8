import type { Family } from '../operator.js';

/** The families of the domain `ai.onnx.ml` that work on numbers. */
export const ML: readonly Family[] = [];
