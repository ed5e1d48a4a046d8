import * as activation from './activation.js';
import * as arithmetic from './arithmetic.js';
import * as attention from './attention.js';
import * as border from './border.js';
import * as cast from './cast.js';
import * as constant from './constant.js';
import * as containers from './containers.js';
import * as control from './control.js';
import * as convolution from './convolution.js';
import * as determinant from './determinant.js';
import * as einsum from './einsum.js';
import * as folding from './folding.js';
import * as indexing from './indexing.js';
import * as legacy from './legacy.js';
import * as linear from './linear.js';
import * as linearAttention from './linear-attention.js';
import * as loss from './loss.js';
import * as math from './math.js';
import * as unprefixed from './microsoft/unprefixed.js';
import * as ngrams from './ngrams.js';
import * as normalization from './normalization.js';
import type { Family } from './operator.js';
import * as pooling from './pooling.js';
import * as quantization from './quantization.js';
import * as random from './random.js';
import * as recurrent from './recurrent.js';
import * as reduction from './reduction.js';
import * as regions from './regions.js';
import * as resize from './resize.js';
import * as scan from './scan.js';
import * as scatter from './scatter.js';
import * as selection from './selection.js';
import * as sequenceMap from './sequence-map.js';
import * as shape from './shape.js';
import * as signal from './signal.js';
import * as sorting from './sorting.js';
import * as suppression from './suppression.js';
import * as strings from './text/strings.js';
import * as trigonometry from './trigonometry.js';
import * as unpooling from './unpooling.js';
import * as warping from './warping.js';

/** The families of the standard's own domain. */
export const STANDARD: readonly Family[] = [
  activation,
  arithmetic,
  attention,
  border,
  cast,
  constant,
  containers,
  control,
  convolution,
  determinant,
  einsum,
  folding,
  indexing,
  legacy,
  linear,
  linearAttention,
  loss,
  math,
  ngrams,
  normalization,
  pooling,
  quantization,
  random,
  recurrent,
  reduction,
  regions,
  resize,
  scan,
  scatter,
  selection,
  sequenceMap,
  shape,
  signal,
  sorting,
  strings,
  suppression,
  trigonometry,
  unpooling,
  unprefixed,
  warping,
];
