export {
  ALL_CODES,
  type CodeMapping,
  type CodeRange,
  dequantize,
  fromBytes,
  knownMapping,
  quantize,
  toBytes,
} from './codes.js';
export { codeLayer, NO_WINDOWS, requantized } from './layer.js';
export type { CodeLayer } from './packing.js';
export { type CodeFormula, combineCodes, fusedProduct } from './pairs.js';
export { numbersIn } from './stored.js';
export { type CodeWindows, sumCodes } from './windows.js';
