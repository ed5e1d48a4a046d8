import type { Kernels } from '@tensorport/core';
import type { Addon, ClientHandle } from './addon.js';

/** The values of `Activation` in the kernels package. */
const CLAMPS = Object.freeze({ none: 0, relu: 1, relu6: 3 });
const ACTIVATIONS = Object.freeze({ ...CLAMPS, gelu: 2 });

/** `Sliding::kMostPaddedTaps` there. */
const mostPaddedTaps = 64;

/** `Tail::kMostStages` there. */
const mostStages = 12;

/** Those that have no layout to describe. */
const PLAIN_TARGETS = [
  'attention',
  'normalization',
  'softmax',
  'groupNormalization',
  'dynamicQuantization',
  'codeTotals',
  'rotation',
  'gatheredDot',
  'resize',
  'topK',
  'nonZero',
  'nonMaxSuppression',
  'roiAlign',
  'fourier',
  'cacheUpdate',
  'expertProduct',
  'packedPanels',
  'packedDense',
  'packedRows',
  'packedExperts',
  'linearAttention',
  'pagedAttention',
  'recurrence',
  'paddedConcat',
  'pooling',
  'treeEnsemble',
  'quantizedDepthwise',
  'quantizedMaxPool',
  'quantizedElements',
  'quantizedLookUp',
  'quantizedSum',
] as const satisfies readonly (keyof Kernels)[];

/** The composites that a client takes. */
export function kernelsOf(addon: Addon, client: ClientHandle): Kernels {
  const layouts = addon.denseLayouts(client);
  const dense = Object.entries(layouts).map(([target, layout]) => [
    target,
    Object.freeze({
      target,
      ...layout,
      activations: ACTIVATIONS,
      adds: true,
      mostPaddedTaps,
      mostStages,
    }),
  ]);
  return Object.freeze({
    ...Object.fromEntries(dense),
    depthwise: Object.freeze({
      target: 'depthwise',
      activations: CLAMPS,
      mostPaddedTaps,
      mostStages,
    }),
    quantizedConv: Object.freeze({
      target: 'quantizedConv',
      // With AVX-512 VNNI, which is what takes bytes as they are, all weights are as fast.
      gainsFromNarrowWeights: layouts.denseInt8?.dtype !== 'uint8',
    }),
    grouped: Object.freeze({ target: 'grouped', activations: CLAMPS, mostPaddedTaps, mostStages }),
    ...Object.fromEntries(PLAIN_TARGETS.map((target) => [target, Object.freeze({ target })])),
  });
}
