import { createClient } from '@tensorport/core';
import { testPadding } from '@tensorport/onnx-builder/padding';
import pjrtBackend from '@tensorport/pjrt';
import { afterAll } from 'vitest';
import { PADDING } from '../src/padding/policy.js';

export const pjrt = await createClient(pjrtBackend);
afterAll(() => pjrt.dispose());

/** From now on, sizes are padded in this way: `none`, `high` or `low`. */
export function usePadding(mode) {
  Object.assign(PADDING, testPadding(mode));
}
