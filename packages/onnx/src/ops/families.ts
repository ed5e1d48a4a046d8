import * as activation from './activation.js';
import * as arithmetic from './arithmetic.js';
import * as border from './border.js';
import * as cast from './cast.js';
import * as constant from './constant.js';
import * as control from './control.js';
import * as convolution from './convolution.js';
import * as einsum from './einsum.js';
import * as indexing from './indexing.js';
import * as linear from './linear.js';
import * as math from './math.js';
import { QUANTIZED } from './microsoft/quantized/families.js';
import * as normalization from './normalization.js';
import type { Families, Family } from './operator.js';
import * as pooling from './pooling.js';
import * as quantization from './quantization.js';
import * as random from './random.js';
import * as recurrent from './recurrent.js';
import * as reduction from './reduction.js';
import * as resize from './resize.js';
import * as scatter from './scatter.js';
import * as selection from './selection.js';
import * as shape from './shape.js';
import * as signal from './signal.js';
import * as sorting from './sorting.js';
import * as suppression from './suppression.js';
import * as trigonometry from './trigonometry.js';

const STANDARD: readonly Family[] = [
  activation,
  arithmetic,
  border,
  cast,
  constant,
  control,
  convolution,
  einsum,
  indexing,
  linear,
  math,
  normalization,
  pooling,
  quantization,
  random,
  recurrent,
  reduction,
  resize,
  scatter,
  selection,
  shape,
  signal,
  sorting,
  suppression,
  trigonometry,
];

/** What most models are made of, and every operator that a pass may bring into a graph. */
export const COMMON: Families = { '': STANDARD, 'com.microsoft': QUANTIZED };
