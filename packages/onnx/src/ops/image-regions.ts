// The checks of regions in a batch of images.

import * as dims from '@tensorport/graph/dims';
import { check, convert, sizeOf, type Value } from '@tensorport/graph/ir';
import { checkFloats, checkRank, checkShape } from './expectations.js';
import { filledSpaceOf } from './sliding.js';

export function checkRegions(x: Value, rois: Value, width: number): void {
  checkFloats(x, rois);
  checkRank('the input', x, 4);
  filledSpaceOf(x);
  checkShape('the regions', rois, [rois.shape[0] ?? 1, width]);
}

export function imagesOf(indices: Value, x: Value, label: string): Value {
  const problem = `${label}: a region's image must be from {low} to {high}, but is {found}`;
  const wide = convert(indices, 'int64');
  return check(wide, wide, { low: 0, high: dims.subtract(sizeOf(x, 0), 1), problem });
}
