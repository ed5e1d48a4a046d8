// What the operators on blocks of packed codes share.

import { badFile } from '@tensorport/graph';
import { scalar, type Value } from '@tensorport/graph/ir';
import type { Attributes } from '../attributes.js';

export function blockSizeIn(attributes: Attributes, fallback?: number): number {
  const size = attributes.int('block_size', fallback);
  if (size >= 16 && Number.isInteger(Math.log2(size))) return size;
  throw badFile(`the attribute "block_size" must be a power of 2 from 16 up, but is ${size}`);
}

/** The zero point of codes that come with none. */
export function middle(bits: number): Value {
  return scalar('uint8', 2 ** (bits - 1));
}
