import { hostTensor } from '@tensorport/core';
import type { Feeds } from '../sides/session.js';
import { distinctPairs } from '../statistics.js';
import { noise } from './seeded.js';

/** One image of noise, as the input `image`. */
export function imageFeeds(height: number, width: number): Feeds {
  const levels = noise(height * 1000 + width, 3 * height * width);
  return { image: hostTensor('float32', [1, 3, height, width], levels) };
}

/** Images with sides from `least` to `most`, no two of one shape. */
export function variedImages(count: number, least: number, most: number): Feeds[] {
  const sides = distinctPairs(count, [least, most], [least, most]);
  return sides.map(([height, width]) => imageFeeds(height, width));
}
