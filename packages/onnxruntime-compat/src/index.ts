/**
 * The API of onnxruntime-node, running on tensorport.
 * @packageDocumentation
 */

import * as ort from './default-export.js';

export * from './commonjs.cjs';
export default ort;
