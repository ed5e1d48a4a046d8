import type { Family } from '../../operator.js';
import * as elements from './elements.js';
import * as fused from './fused.js';
import * as images from './images.js';
import * as layers from './layers.js';
import * as nibbles from './nibbles.js';
import * as recurrent from './recurrent.js';
import * as transformers from './transformers.js';

/** What onnxruntime's quantizer and optimizer write. */
export const QUANTIZED: readonly Family[] = [
  elements,
  fused,
  images,
  layers,
  nibbles,
  recurrent,
  transformers,
];
