import type { Kernels } from '@tensorport/core';
import type { Steps } from '@tensorport/core/backend';
import { type Check, is, type Value } from '../ir/value.js';
import { ancestry, type Rule, rewrite } from '../ir/walk.js';
import { fuseAttention } from './attention/fuse.js';
import { chooseKernels } from './choose-kernels.js';
import { extendLayers } from './extend-layers.js';
import { fuseDense } from './fuse-dense.js';
import { fuseGelu } from './fuse-gelu.js';
import { fuseNormalization } from './fuse-normalization.js';
import { hoistWeights } from './hoist-weights.js';
import { mergeLayouts } from './merge-layouts.js';
import { sinkTransposes } from './sink-transposes.js';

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

/** Runs the passes over what a trace computes. A composite with no kernel expands, unless it `stays`. */
export function* lower(
  traced: readonly Value[],
  kernels: Kernels,
  stays: (value: Value) => boolean = () => false,
): Steps<Lowered> {
  let outputs = traced;
  for (const rule of rulesFor(kernels, stays)) outputs = yield* rewrite(outputs, rule);
  const values = yield* ancestry(outputs);
  const parameters = values.filter((value) => is(value, 'parameter'));
  const constants = yield* hoistWeights(outputs);
  return { parameters, constants, outputs, checks: [], products: countProducts(values) };
}

/** Attention is fused only for a kernel, and so needs no decomposition. */
function rulesFor(kernels: Kernels, stays: (value: Value) => boolean): Rule[] {
  const { attention } = kernels;
  const choose = chooseKernels(kernels);
  return [
    firstOf(mergeLayouts, fuseGelu, attention && fuseAttention(attention), fuseNormalization),
    sinkTransposes,
    firstOf(fuseDense, extendLayers),
    (value, isSoleUse) => (stays(value) ? undefined : choose(value, isSoleUse)),
  ];
}

function firstOf(...rules: readonly (Rule | undefined)[]): Rule {
  return (value, isSoleUse) =>
    rules.reduce<Value | undefined>(
      (result, rule) => result ?? rule?.(value, isSoleUse),
      undefined,
    );
}

function countProducts(values: readonly Value[]): Lowered['products'] {
  const working = values.filter(({ isFixed }) => !isFixed);
  const onKernels = working.reduce(
    (sum, x) => sum + (is(x, 'kernel') ? x.operation.products : 0),
    0,
  );
  return {
    onKernels,
    all: onKernels + working.filter((x) => is(x, 'dot') || is(x, 'conv')).length,
  };
}
