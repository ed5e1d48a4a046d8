import type { Family } from '../../operator.js';

/** What onnxruntime's model builder writes for language models. */
export const LANGUAGE: readonly Family[] = [];
