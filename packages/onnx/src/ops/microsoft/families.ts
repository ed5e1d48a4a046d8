import * as tokens from '../text/tokens.js';
import * as blocks from './blocks.js';
import * as distances from './distances.js';
import * as gelu from './gelu.js';
import * as images from './images.js';
import * as inverse from './inverse.js';
import * as normalization from './normalization.js';
import * as products from './products.js';
import * as tensors from './tensors.js';
import * as words from './words.js';

/** The families of the domain `com.microsoft`. */
export const MICROSOFT = [
  tokens,
  blocks,
  distances,
  gelu,
  images,
  inverse,
  normalization,
  products,
  tensors,
  words,
];
