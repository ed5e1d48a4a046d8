/**
 * The API of onnxruntime-node, running on tensorport.
 * @packageDocumentation
 */

// It loads with the app, which spares the first session that wait.
import './handler.js';
import * as ort from './default-export.js';

export * from './commonjs.cjs';
export default ort;
