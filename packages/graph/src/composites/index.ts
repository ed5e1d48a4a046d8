export { type AttentionInputs, attention } from './attention.js';
export { foldableAffine, integerDense } from './dense.js';
export { gelu } from './gelu.js';
export { scaledMean, scaledMeanInPlace } from './mean.js';
export { normalization } from './normalization.js';
export { logSoftmax, softmax } from './softmax.js';
