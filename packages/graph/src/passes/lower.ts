import { blocking, type Steps } from '@tensorport/core/backend';
import { matchAttention } from '../composites/attention.js';
import { callByteLayer } from '../composites/byte-layer.js';
import type { Support } from '../composites/composite.js';
import { matchCurve } from '../composites/curves.js';
import { matchDense } from '../composites/dense.js';
import { matchCodes, quantizeFirst } from '../composites/dynamic-quantization.js';
import { matchGelu } from '../composites/gelu.js';
import { matchGroupNormalization } from '../composites/group-normalization.js';
import { matchNormalization } from '../composites/normalization.js';
import { matchPadding } from '../composites/padded-concat.js';
import { callPooling } from '../composites/pooling.js';
import { matchRotation } from '../composites/rotation.js';
import { matchSoftmax } from '../composites/softmax.js';
import { matchPacked } from '../composites/unpacked.js';
import { type Check, is, make, type Value } from '../ir/value.js';
import { ancestry, type Rule, rewrite } from '../ir/walk.js';
import { extendLayers } from './extend-layers.js';
import { extendTails } from './extend-tails.js';
import { hoistWeights } from './hoist-weights.js';
import { mergeLayouts } from './merge-layouts.js';
import { CodePasses, sinkPastPairs } from './quantized/passes.js';
import { settleComposites } from './settle-composites.js';
import { sinkTransposes } from './sink-transposes.js';
import { splitGates } from './split-gates.js';

/** A function that is ready to be emitted for any sizes that pass its trace's guards. */
export interface Lowered {
  readonly outputs: readonly Value[];
  /** The checks that report through a last output, where a client cannot fail a run. */
  readonly checks: readonly Check[];
  readonly parameters: readonly Value<'parameter'>[];
  /** Arguments that follow the parameters, and are the same in every call. */
  readonly constants: readonly Value[];
  /** Its matrix products and convolutions, and how many of them the client's kernels do. */
  readonly products: { readonly all: number; readonly onKernels: number };
}

/** Runs the passes over what a trace computes. No composite is left. */
export function* lower(traced: readonly Value[], support: Support): Steps<Lowered> {
  let outputs = traced;
  for (const rule of rulesFor(support)) outputs = yield* rewrite(outputs, rule);
  const values = yield* ancestry(outputs);
  const parameters = values.filter((value) => is(value, 'parameter'));
  const constants = yield* hoistWeights(values, outputs);
  return { parameters, constants, outputs, checks: [], products: countProducts(values) };
}

/** Each is asked for once the pass before it is over. */
function* rulesFor(support: Support): Generator<Rule> {
  const settle = settleComposites(support);
  const extend = extendLayers(support.kernels);
  const extendTail = extendTails(support.kernels);
  const curve = support.kernels.dense?.mostStages ? matchCurve : () => undefined;
  const quantize = quantizeFirst();
  const codes = new CodePasses(support.kernels);
  yield (value, isSoleUse) =>
    mergeLayouts(value) ??
    codes.cancel(value) ??
    matchPacked(value, support) ??
    matchGelu(value) ??
    matchSoftmax(value) ??
    matchAttention(value, isSoleUse, support) ??
    matchCodes(value, support.kernels) ??
    matchRotation(value, support.kernels) ??
    matchNormalization(value) ??
    (support.kernels.groupNormalization && matchGroupNormalization(value));
  yield (value, isSoleUse) =>
    quantize(value, isSoleUse) ?? sinkPastPairs(value) ?? sinkTransposes(value);
  yield* codes.rules();
  yield (value, isSoleUse) =>
    matchDense(value, support.kernels) ??
    (support.kernels.paddedConcat && matchPadding(value, isSoleUse)) ??
    curve(value) ??
    (support.kernels.dense?.mostStages ? splitGates(value, isSoleUse) : undefined) ??
    extend(value, isSoleUse);
  yield (value, isSoleUse) => {
    const settled =
      extendTail(value, isSoleUse) ??
      callByteLayer(value, support.kernels) ??
      callPooling(value, support) ??
      settle(value, isSoleUse) ??
      value;
    return is(settled, 'scan') ? blocking(lowerScan(settled, support)) : settled;
  };
}

/**
 * Lowers a scan's body with its fixed operands in place, so that its layers see their weights. What it
 * makes of those becomes new operands, and so is computed once.
 */
function* lowerScan(scan: Value<'scan'>, support: Support): Steps<Value> {
  const { operands, dtype, shape } = scan;
  const { parameters, output } = scan.operation.body;
  const isInlined = (at: number): boolean => at > 1 && (operands[at] as Value).isFixed;
  const inlined = new Map(parameters.map((x, at) => [x, isInlined(at) ? operands[at] : undefined]));
  const opened = yield* rewrite([output], (value) => inlined.get(value));
  const { outputs, constants } = yield* lower(opened, support);
  const kept = (all: readonly Value[]): Value[] => [
    ...all.filter((_, at) => !isInlined(at)),
    ...constants,
  ];
  const body = { parameters: kept(parameters), output: outputs[0] as Value };
  return make({ kind: 'scan', body }, kept(operands), dtype, shape);
}

function countProducts(values: readonly Value[]): Lowered['products'] {
  let [onKernels, plain] = [0, 0];
  for (const value of values) {
    if (value.isFixed) continue;
    if (is(value, 'kernel')) onKernels += value.operation.products;
    else if (is(value, 'dot') || is(value, 'conv')) plain++;
  }
  return { onKernels, all: onKernels + plain };
}
