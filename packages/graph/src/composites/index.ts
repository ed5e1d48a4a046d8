export { type AttentionInputs, attention } from './attention.js';
export { ZEROES } from './attention-scores.js';
export { cacheUpdate } from './cache-update.js';
export { tanhGelu } from './curves.js';
export { foldableAffine, integerDense } from './dense.js';
export { dynamicQuantization } from './dynamic-quantization.js';
export { type Experts, expertProduct } from './expert-product.js';
export { fitted, fourier, isOwnMirror } from './fourier.js';
export { gatheredDot } from './gathered-dot.js';
export { gelu } from './gelu.js';
export { groupNormalization } from './group-normalization.js';
export { halfMatrix } from './halves.js';
export { clampTo, cubic, type Interpolation, interpolate, LINEAR, ramp } from './interpolate.js';
export { linearAttention, type StateUpdates } from './linear-attention.js';
export { scaledMean, scaledMeanInPlace } from './mean.js';
export { marksOf, nonZero, positionsOfMarks } from './non-zero.js';
export { normalization } from './normalization.js';
export {
  packedDense,
  packedExperts,
  packedRows,
} from './packed.js';
export type { Coding, PackedMatrix } from './packed-matrix.js';
export { PAGE_LENGTH, type PagedLayer, type Paging, pagedAttention } from './paged-attention.js';
export * from './quantized/index.js';
export {
  type Curve,
  type Gating,
  gruStep,
  gruWeights,
  lstmStep,
  plainStep,
  type Recall,
  recurrence,
  whileActive,
} from './recurrence.js';
export { type Line, resizeAxis } from './resize.js';
export {
  type Bins,
  type EvenBins,
  greatestSample,
  roiAlign,
  roiAlignKernel,
  samplesOf,
} from './roi-align.js';
export { rotateHalves } from './rotation.js';
export { logSoftmax, softmax } from './softmax.js';
export { listBoxes, nonMaxSuppression, rankBoxes, suppressBoxes } from './suppression.js';
export { both, cornersOf, perPoint, tapsAt } from './taps.js';
export { topK } from './top-k.js';
export { type Forest, type Scoring, treeEnsemble } from './tree-ensemble.js';
export { unpacked } from './unpacked.js';
