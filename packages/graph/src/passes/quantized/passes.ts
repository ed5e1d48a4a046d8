// The passes that keep a statically quantized model on its codes.

import type { Kernels } from '@tensorport/core';
import { DEQUANTIZE, QUANTIZE } from '../../composites/quantized/codes.js';
import { CODE_PAIRS } from '../../composites/quantized/pairs.js';
import { transpose } from '../../ir/layout.js';
import { is, make, operand, type Value } from '../../ir/value.js';
import type { Rule } from '../../ir/walk.js';
import { sinkTransposes } from '../sink-transposes.js';
import { drawBias, matchCodeLayer, matchCodeMean, matchCodePool } from './layers.js';
import { cancelQuantization, requantize } from './requantize.js';
import { drawTables, tabulated } from './tables.js';

/** The rules for one graph. One that has no codes is spared the passes. */
export class CodePasses {
  readonly #isTaken: boolean;
  #hasCodes = false;

  constructor(kernels: Kernels) {
    this.#isTaken = kernels.quantizedConv !== undefined;
  }

  /** For the first pass, so that moves are neighbours when transposes sink. */
  cancel(value: Value): Value | undefined {
    if (!this.#isTaken || !is(value, 'composite')) return undefined;
    this.#hasCodes ||= [QUANTIZE, DEQUANTIZE, CODE_PAIRS].some((kind) => kind.attributesOf(value));
    return cancelQuantization(value);
  }

  /** The passes that follow the sinking of transposes. */
  rules(): Rule[] {
    return this.#hasCodes ? [keepCodes, drawTables] : [];
  }
}

const keepCodes: Rule = (value, isSoleUse) => {
  if (value.isFixed) return undefined;
  if (CODE_PAIRS.attributesOf(value)) return tabulated(value);
  return (
    matchCodeLayer(value) ??
    drawBias(value, isSoleUse) ??
    matchCodePool(value) ??
    matchCodeMean(value) ??
    requantize(value, isSoleUse)
  );
};

/** Transposes pass arithmetic on codes wherever they would pass a sum. */
export function sinkPastPairs(value: Value): Value | undefined {
  if (!CODE_PAIRS.attributesOf(value)) return undefined;
  const { operation, operands, dtype, shape } = value;
  const sunk = sinkTransposes(make({ kind: 'elementwise', name: 'add' }, operands, dtype, shape));
  if (!is(sunk, 'transpose')) return undefined;
  const sum = operand(sunk);
  return transpose(make(operation, sum.operands, dtype, sum.shape), sunk.operation.permutation);
}
