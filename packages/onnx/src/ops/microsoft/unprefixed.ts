// Operators of onnxruntime that its optimizer writes into the standard's domain.

import { axesFrom, convert } from '@tensorport/graph/ir';
import { axisIn } from '../arguments.js';
import { Identity } from '../constant.js';
import { rmsNorm } from '../moments.js';
import { operator } from '../operator.js';

export const SimplifiedLayerNormalization = operator(2, ({ inputs: [x, scale], attributes }) => {
  const axis = axisIn(x.shape.length, attributes.int('axis', -1));
  const axes = axesFrom(axis, x.shape.length - axis);
  const [y, inverse] = rmsNorm(x, axes, attributes.float('epsilon', 1e-5), scale);
  return [y, convert(inverse, attributes.dtype('stash_type', 'float32'))];
});

/** It marks a copy between devices in a model that was optimized for a GPU. */
export const MemcpyFromHost = Identity;

/** @alias The copy the other way. */
export const MemcpyToHost = Identity;
