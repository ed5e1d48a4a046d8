import type { DType } from './dtypes.js';

/**
 * How ggml stores a type: each row is a whole number of blocks.
 * @public
 */
export interface GgmlType {
  readonly name: string;
  readonly dtype: DType | undefined;
  readonly blockElements: number;
  readonly blockBytes: number;
}

function plain(name: string, dtype: DType, bytes: number): GgmlType {
  return { name, dtype, blockElements: 1, blockBytes: bytes };
}

function quantized(name: string, blockElements: number, blockBytes: number): GgmlType {
  return { name, dtype: undefined, blockElements, blockBytes };
}

/**
 * The types of ggml 0.26, by the number that a GGUF file gives. The gaps are those that it has withdrawn.
 * @public
 */
export const GGML_TYPES: Readonly<Record<number, GgmlType>> = {
  0: plain('F32', 'float32', 4),
  1: plain('F16', 'float16', 2),
  2: quantized('Q4_0', 32, 18),
  3: quantized('Q4_1', 32, 20),
  6: quantized('Q5_0', 32, 22),
  7: quantized('Q5_1', 32, 24),
  8: quantized('Q8_0', 32, 34),
  9: quantized('Q8_1', 32, 36),
  10: quantized('Q2_K', 256, 84),
  11: quantized('Q3_K', 256, 110),
  12: quantized('Q4_K', 256, 144),
  13: quantized('Q5_K', 256, 176),
  14: quantized('Q6_K', 256, 210),
  15: quantized('Q8_K', 256, 292),
  16: quantized('IQ2_XXS', 256, 66),
  17: quantized('IQ2_XS', 256, 74),
  18: quantized('IQ3_XXS', 256, 98),
  19: quantized('IQ1_S', 256, 50),
  20: quantized('IQ4_NL', 32, 18),
  21: quantized('IQ3_S', 256, 110),
  22: quantized('IQ2_S', 256, 82),
  23: quantized('IQ4_XS', 256, 136),
  24: plain('I8', 'int8', 1),
  25: plain('I16', 'int16', 2),
  26: plain('I32', 'int32', 4),
  27: plain('I64', 'int64', 8),
  28: plain('F64', 'float64', 8),
  29: quantized('IQ1_M', 256, 56),
  30: plain('BF16', 'bfloat16', 2),
  34: quantized('TQ1_0', 256, 54),
  35: quantized('TQ2_0', 256, 66),
  39: quantized('MXFP4', 32, 17),
  40: quantized('NVFP4', 64, 36),
  41: quantized('Q1_0', 128, 18),
  42: quantized('Q2_0', 64, 18),
};
