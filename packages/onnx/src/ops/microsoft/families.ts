import * as blocks from './blocks.js';
import * as gelu from './gelu.js';
import * as normalization from './normalization.js';
import * as products from './products.js';

/** The families of the domain `com.microsoft`. */
export const MICROSOFT = [blocks, gelu, normalization, products];
