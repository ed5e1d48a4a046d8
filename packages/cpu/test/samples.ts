// A small valid program for each kind of step.

import type { DenseKernel, DType, Kernels } from '@tensorport/core';
import type { StepProgram, StepSize, StepType } from '@tensorport/core/backend';
import { Writer } from './writer.js';

/** The values of `N` and `M`. */
export const SAMPLE_SIZES = [3, 5];
const [N, M] = [{ at: 0 }, { at: 1 }];

const of = (dtype: DType, ...shape: StepSize[]): StepType => ({ dtype, shape });
const floats = (...shape: StepSize[]): StepType => of('float32', ...shape);
const X = floats(N, M);

/** One step on parameters. Its results are the last of `types`. */
function single(attributes: object, types: StepType[], resultCount = 1): StepProgram {
  const parameters = [of('int64', 2), ...types.slice(0, -resultCount)];
  const operands = parameters.slice(1).map((_, at) => at + 1);
  const results = types.slice(-resultCount);
  const steps = [{ ...attributes, operands, results }] as StepProgram['steps'];
  const outputs = results.map((_, at) => parameters.length + at);
  return { sizeCount: 2, parameters, steps, outputs };
}

function kernel(target: string, attributes: object, types: StepType[], results = 1): StepProgram {
  return single({ kind: 'kernel', target, attributes }, types, results);
}

/** Views of views, which a chain then reads and overwrites. */
function views(): StepProgram {
  const writer = new Writer(2);
  const x = writer.parameter('float32', [N, M]);
  const turned = writer.step({ kind: 'transpose', permutation: [1, 0] }, [x], { shape: [M, N] });
  const slice = { kind: 'slice', starts: [4, 1], steps: [-2, 1] };
  const part = writer.step(slice, [turned], { shape: [N, 2] });
  const flat = writer.step({ kind: 'reshape' }, [part], { shape: [6] });
  const bits = writer.step({ kind: 'bitcast' }, [writer.repeat(flat, M)], { dtype: 'int32' });
  const sum = writer.apply('add', writer.apply('negate', bits), bits);
  return writer.tree(writer.step({ kind: 'convert' }, [sum], { dtype: 'float16' }), part);
}

const BODY = {
  parameters: [floats(M), floats(M)],
  steps: [{ kind: 'elementwise', name: 'add', operands: [0, 1], results: [floats(M)] }],
  outputs: [2],
};
const SLIDING = { strides: [2], dilations: [1] };
const AXES = [0, 1, 2, 3];

const PRIMITIVES = {
  views: views(),
  literal: single({ kind: 'literal', elements: [1, N, '-0'] }, [floats(N)]),
  iota: single({ kind: 'iota', axis: 1 }, [X]),
  select: single({ kind: 'elementwise', name: 'select' }, [of('bool', N, M), X, X, X]),
  concat: single({ kind: 'concat', axis: 1 }, [X, floats(N, 2), floats(N, 7)]),
  pad: single({ kind: 'pad', before: [1, N] }, [X, floats(), floats(M, 9)]),
  gather: single({ kind: 'gather', axis: 1 }, [X, of('int32', N), floats(N, N)]),
  scatter: single({ kind: 'scatter', reducer: 'add' }, [X, of('int64', 2), floats(2, M), X]),
  argsort: single({ kind: 'argsort' }, [of('int32', N, M), of('int64', N, M)]),
  cumulative: single({ kind: 'cumulative', reducer: 'add', axis: 0 }, [X, X]),
  scan: single({ kind: 'scan', body: BODY }, [X, floats(M), X]),
  reduce: single({ kind: 'reduce', reducer: 'maximum', axes: [0] }, [X, floats(M)]),
  mean: single({ kind: 'mean', axes: [1] }, [X, floats(N)]),
  check: single({ kind: 'check', low: 0, high: N, problem: '{found}' }, [X, of('int8', M), X]),
  dot: single({ kind: 'dot', batchRank: 1 }, [floats(2, N, M), floats(2, M, 4), floats(2, N, 4)]),
  window: single(
    { kind: 'window', reducer: 'add', sizes: [1, 2], strides: [1, 2], dilations: [1, 2] },
    [X, floats(N, 2)],
  ),
  conv: single({ kind: 'conv', groups: 2, ...SLIDING }, [
    floats(N, M, 4),
    floats(3, 2, 6),
    floats(N, 2, 6),
  ]),
};

function dense(layout: DenseKernel): StepProgram {
  const { target, dtype, weightDType, panelWidth, depthPerStep } = layout;
  const weights = of(weightDType, 1, 12 / depthPerStep, panelWidth, depthPerStep);
  const scales = [of('int32', panelWidth), floats(panelWidth), of('int32', 2), floats(2)];
  const operands = [of(dtype, M, 4), weights, floats(panelWidth)];
  const types = [...operands, ...(target === 'denseInt8' ? scales : []), floats(2, N)];
  return kernel(target, { activation: 1, sizes: [3], ...SLIDING }, types);
}

/** Its windows begin before x and end after it, and it adds a residual. */
function paddedDense({ target, panelWidth }: DenseKernel): StepProgram {
  const layer = [floats(1, 12, panelWidth, 1), floats(panelWidth)];
  const attributes = { activation: 3, sizes: [3], ...SLIDING, before: [1], residual: true };
  return kernel(target, attributes, [floats(M, 4), ...layer, floats(N, 2), floats(N, 2)]);
}

const PADDED_DEPTHWISE = kernel(
  'depthwise',
  { activation: 0, strides: [1, 2], dilations: [2, 1], before: [N, 1] },
  [floats(1, N, M, 4), floats(2, 3, 1, 4), floats(4), floats(1, M, N, 4)],
);

function attention(): StepProgram {
  const axes = { queryAxes: AXES, keyAxes: AXES, valueAxes: AXES };
  const [queries, keys] = [floats(1, 2, N, 4), floats(1, 1, M, 4)];
  const masks = [floats(1, 1, 1, M), of('bool', 1, 1, N, M)];
  const attributes = { scale: 1, hiddenScore: '-Infinity', zeroes: 1, ...axes };
  return kernel('attention', attributes, [queries, keys, keys, ...masks, floats(1, N, 2, 4)]);
}

function recurrence({ panelWidth }: DenseKernel): StepProgram {
  const layer = [floats(1, 4, panelWidth, 1), floats(panelWidth)];
  const types = [floats(M, N, 12), floats(N, 4), ...layer, floats(M, N, 4)];
  return kernel('recurrence', { cell: 'gru' }, types);
}

const IMAGE = floats(1, N, M, 4);
const BINS = [floats(2, N), floats(2, N), of('int64', 2, N)];
const RESIZING = {
  axis: 1,
  line: [N, 0, M],
  shrink: [],
  mode: 'cubic',
  rounding: 'floor',
  cubicSlope: -0.75,
  excludesOutside: false,
};

const codes = (...shape: StepSize[]): StepType => of('uint8', ...shape);
const tailOf = (...shape: number[]) => [of('int32', ...shape), floats(...shape), floats(...shape)];
const WINDOWS = { sizes: [3, 3], strides: [1, 2], dilations: [1, 1], before: [1, 1] };
const ROUNDING = { zero: 7, low: 0, high: 255 };
const [CODES, POOLED_CODES, TABLE] = [codes(2, N, M, 4), codes(2, N, N, 4), codes(256)];

/** The attributes, the types, and the number of results where that is not 1. */
const N_BITS = { coding: 'nBits', depth: 20, bits: 4, blockSize: 16, zeroBytes: 1 };
const PANELS = of('uint32', 1, 1, 208);

const COMPOSITES: Record<string, [object, StepType[], number?]> = {
  depthwise: [
    { activation: 0, ...SLIDING },
    [floats(N, M, 4), floats(3, 1, 4), floats(4), floats(N, 2, 4)],
  ],
  normalization: [{ epsilon: 0.5, centers: true }, [X, floats(M), floats(M), X, X]],
  groupNormalization: [{ axis: 3, groupSize: 2, epsilon: 1 }, [IMAGE, floats(4), floats(4), IMAGE]],
  softmax: [{ axis: 0, axisCount: 1, logarithm: false }, [X, X]],
  resize: [RESIZING, [IMAGE, floats(1, M, M, 4)]],
  topK: [{ axis: 1, largest: true }, [X, floats(N, N), of('int64', N, N)], 2],
  nonZero: [{}, [of('bool', N, M), of('int64', 2, 15)]],
  nonMaxSuppression: [
    { centered: false },
    [floats(1, M, 4), floats(1, N, M), of('int64'), floats(), of('int64', M, 3), of('int64')],
    2,
  ],
  roiAlign: [{ mean: true }, [IMAGE, of('int64', 2), ...BINS, ...BINS, floats(2, N, N, 4)]],
  expertProduct: [
    { bits: 4, blockSize: 2 },
    [
      ...[floats(N, 1, 4), of('int64', N, 2), of('uint8', M, N, 2)],
      ...[floats(M, N, 2), of('uint8', M, N, 2), floats(N, 2, N)],
    ],
  ],
  linearAttention: [
    {},
    [
      ...[floats(1, N, 2, 2, 4), floats(1, 2, 4, M), floats(1, N, 2, 4), floats(1, N, 2, M)],
      ...[floats(1, N, 2, 4), floats(1, N, 2, 1), floats(1, N, 2, 2, M), floats(1, 2, 4, M)],
    ],
    2,
  ],
  pagedAttention: [
    { layer: 1, scale: 1, window: 2, softcap: 3 },
    [
      ...[of('float16', M, 2, 1, 2, 128), floats(N, 2, 4), floats(N, 1, 4), floats(N, 1, 4)],
      ...[of('int32', M), of('int32', N), of('int32', N)],
      ...[of('float16', M, 2, 1, 2, 128), floats(N, 2, 4)],
    ],
    2,
  ],
  cacheUpdate: [{}, [floats(1, 2, N, 4), floats(1, 2, 2, 4), of('int32', 1), floats(1, 2, M, 4)]],
  paddedConcat: [
    { axis: 1, before: [1, 0, 0, 0] },
    [floats(), floats(N, 2), floats(N, 4), floats(M, 6)],
  ],
  treeEnsemble: [
    { reducer: 'add', depth: 2 },
    [X, of('int32', 2), of('int32', N), of('int32', M, 3), of('int32', 4), floats(4, 2), X],
  ],
  packedPanels: [N_BITS, [of('uint8', M, 16), floats(M, 2), of('uint8', M, 2), PANELS]],
  packedDense: [{ ...N_BITS, roundsInput: true }, [floats(N, 20), PANELS, X]],
  packedRows: [{ ...N_BITS, rows: 5 }, [of('int32', N), PANELS, floats(N, 20)]],
  packedExperts: [
    { coding: 'Q5_0', depth: 32, roundsInput: true },
    [floats(N, 1, 32), of('int64', N, 2), of('uint32', 4, 1, 176), floats(N, 2, M)],
  ],
  fourier: [{ inverse: false }, [floats(N, M, 1), floats(N, N, 2)]],
  grouped: [
    { ...WINDOWS, groups: 2, activation: 0, tail: 'silu' },
    [IMAGE, floats(3, 3, 2, 6), floats(6), floats(), floats(1, N, N, 6)],
  ],
  pooling: [{ ...WINDOWS, reducer: 'maximum' }, [IMAGE, floats(1, N, N, 4)]],
  rotation: [{}, [IMAGE, IMAGE, IMAGE, IMAGE]],
  gatheredDot: [{}, [floats(2, N, 4), floats(2, 4, 7), of('int64', N, M), floats(2, N, M)]],
  dynamicQuantization: [{}, [X, codes(N, M), floats(), of('int32')], 3],
  codeTotals: [{}, [codes(N, M), of('int32'), of('int32', N)]],
  quantizedConv: [
    { ...WINDOWS, ...ROUNDING, fill: 3, asymmetric: false },
    [CODES, of('int8', 1, 1, 9, 16, 4), ...tailOf(1, 16), of('bool'), TABLE, POOLED_CODES],
  ],
  quantizedDepthwise: [
    { ...WINDOWS, ...ROUNDING, fill: 3 },
    [CODES, of('int8', 1, 9, 72), ...tailOf(4, 18), TABLE, POOLED_CODES],
  ],
  quantizedMaxPool: [WINDOWS, [CODES, POOLED_CODES]],
  quantizedElements: [
    { name: 'add', scale: 2, leftScale: 1, leftZero: 9, rightScale: 3, rightZero: 1, ...ROUNDING },
    [CODES, CODES, TABLE, CODES],
  ],
  quantizedLookUp: [{}, [CODES, TABLE, CODES]],
  quantizedSum: [{}, [codes(N, M, 4), of('int32', N, 4)]],
};

/** Large enough for Winograd's scheme, with a tail that reads each kind of operand. */
function denseWithTail({ target, panelWidth }: DenseKernel): StepProgram {
  const window = { sizes: [1, 3, 3], strides: [1, 1, 1], dilations: [1, 1, 1], before: [0, 1, 1] };
  const [x, result] = [floats(1, 24, 24, 32), floats(1, 24, 24, panelWidth)];
  const layer = [floats(1, 9 * 32, panelWidth, 1), floats(panelWidth)];
  const tail = [floats(), floats(panelWidth), result];
  const attributes = { ...window, activation: 0, tail: 'silu multiply add' };
  return kernel(target, attributes, [x, ...layer, ...tail, result]);
}

/** One for each primitive, one for each of `kernels`, and those with padding. */
export function samplesFor(kernels: Kernels): Record<string, StepProgram> {
  const sampleOf = (layout: DenseKernel): StepProgram => {
    if (layout.panelWidth) return dense(layout);
    if (layout.target === 'recurrence') return recurrence(kernels.dense);
    if (layout.target === 'attention') return attention();
    const [attributes, types, resultCount] = COMPOSITES[layout.target] ?? [{}, []];
    return kernel(layout.target, attributes, types, resultCount);
  };
  const fused = Object.values(kernels).map((layout) => [layout.target, sampleOf(layout)]);
  const padded = { paddedDense: paddedDense(kernels.dense), paddedDepthwise: PADDED_DEPTHWISE };
  return {
    ...PRIMITIVES,
    ...Object.fromEntries(fused),
    ...padded,
    withTail: denseWithTail(kernels.dense),
  };
}
