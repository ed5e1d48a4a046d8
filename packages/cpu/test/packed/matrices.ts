// Matrices in each coding, with the weights that they stand for.

import { type HostTensor, hostTensor } from '@tensorport/core';
import { GGML_TYPES } from '@tensorport/core/backend';
import { runPython } from '@tensorport/tooling';
import { noise, range, tabulate } from '../products/cases.js';

export interface Matrix {
  readonly attributes: { coding: string; depth: number; roundsInput: boolean } & object;
  readonly parts: readonly HostTensor[];
  /** What each row adds to its panel. */
  readonly rowBytes: number;
  /** `[ROWS, depth]`. */
  readonly weights: ArrayLike<number>;
  /** How many elements of the input share a scale, if it is rounded. */
  readonly span?: number;
}

/** As one matrix or as two, it ends in a part of a panel. */
export const ROWS = 86;
/** More than one task prepares of a row. */
const GGUF_DEPTH = 1280;

export const GGUF_TYPES = Object.values(GGML_TYPES)
  .filter(({ name, dtype }) => !dtype && name !== 'Q8_1' && name !== 'Q8_K')
  .map(({ name }) => name);

function spanOf(name: string): number {
  if (/^Q[236]_K/.test(name)) return 16;
  return /^(IQ[123]|TQ1)/.test(name) ? 256 : 32;
}

export async function ggufMatrices(): Promise<Record<string, Matrix>> {
  const script = new URL('blocks.py', import.meta.url);
  const made = JSON.parse(
    await runPython('formats', script, [`${ROWS * GGUF_DEPTH}`, ...GGUF_TYPES]),
  );
  const matrixOf = (coding: string): Matrix => {
    const bytes = new Uint8Array(Buffer.from(made[coding].bytes, 'base64'));
    const rowBytes = bytes.length / ROWS;
    return {
      attributes: { coding, depth: GGUF_DEPTH, roundsInput: true },
      parts: [hostTensor('uint8', [ROWS, rowBytes], bytes)],
      rowBytes,
      weights: new Float32Array(new Uint8Array(Buffer.from(made[coding].weights, 'base64')).buffer),
      span: spanOf(coding),
    };
  };
  return Object.fromEntries(GGUF_TYPES.map((name) => [name, matrixOf(name)]));
}

function random(shape: number[], seed: number, change?: (x: number) => number): number[] {
  return tabulate(shape, noise(shape, seed, change).at).map(Math.fround);
}

function integers(shape: number[], seed: number, count: number): number[] {
  return random(shape, seed, (x) => Math.floor(((x + 1) / 2) * count));
}

export function halves(coding: 'float16' | 'bfloat16', depth: number): Matrix {
  const [fractionBits, bias] = coding === 'float16' ? [10, 15] : [7, 127];
  const unit = 2 ** fractionBits;
  const fields = integers([ROWS, depth], 1, 8 * unit);
  const signs = integers([ROWS, depth], 2, 2);
  const bits = fields.map((field, at) => signs[at] * 0x8000 + (bias - 4) * unit + field);
  return {
    attributes: { coding, depth, roundsInput: false },
    parts: [{ dtype: coding, shape: [ROWS, depth], data: Uint16Array.from(bits) }],
    rowBytes: Math.ceil(depth / 32) * 64,
    weights: fields.map(
      (field, at) =>
        (-1) ** signs[at] * 2 ** (Math.floor(field / unit) - 4) * (1 + (field % unit) / unit),
    ),
  };
}

interface Scaled {
  readonly coding: 'nBits' | 'table4';
  readonly depth: number;
  readonly bits: number;
  readonly blockSize: number;
  readonly zeroBytes: number;
  readonly roundsInput: boolean;
}

export function scaled(attributes: Scaled): Matrix {
  const { coding, depth, bits, blockSize, zeroBytes, roundsInput } = attributes;
  const shape = [ROWS, Math.ceil(depth / blockSize)];
  const length = (shape[1] * blockSize * bits) / 8;
  const bytes = integers([ROWS, length], 3, 256);
  const scales = random(shape, 4);
  const zeros = integers(shape, 5, 2 ** bits).map((zero) => zero + (zeroBytes === 4 ? 0.25 : 0));
  const table = random([16], 6);
  const parts = [hostTensor('uint8', [ROWS, length], bytes), hostTensor('float32', shape, scales)];
  if (coding === 'table4') parts.push(hostTensor('float32', [16], table));
  if (zeroBytes > 0) parts.push(hostTensor(zeroBytes === 1 ? 'uint8' : 'float32', shape, zeros));
  const weightAt = (row: number, at: number): number => {
    const byte = bytes[row * length + Math.floor((at * bits) / 8)];
    const block = row * shape[1] + Math.floor(at / blockSize);
    if (coding === 'table4') return table[at % 2 ? byte & 15 : byte >> 4] * scales[block];
    const code = (byte >> ((at * bits) % 8)) % 2 ** bits;
    return (code - (zeroBytes > 0 ? zeros[block] : 2 ** (bits - 1))) * scales[block];
  };
  return {
    attributes,
    parts,
    rowBytes: length + shape[1] * (4 + zeroBytes) + (coding === 'table4' ? 4 : 0),
    weights: range(ROWS).flatMap((row) => range(depth).map((at) => Math.fround(weightAt(row, at)))),
    ...(roundsInput && { span: blockSize }),
  };
}

/** Rows of input, and what they are once each span is rounded to 8 bits. */
export function inputFor({ attributes: { depth }, span }: Matrix, count: number) {
  const shape = [count, depth];
  if (!span) return { x: random(shape, 7), rounded: random(shape, 7) };
  const codes = integers(shape, 8, 253);
  const errors = random(shape, 9);
  const powers = integers(shape, 10, 4);
  const elements = (error: number): number[] =>
    codes.map((code, at) => {
      const within = (at % depth) % span;
      const scale = 2 ** (powers[at - within] - 7);
      return scale * (within === 0 ? (code % 2 ? 127 : -127) : code - 126 + errors[at] * error);
    });
  return { x: elements(0.4), rounded: elements(0) };
}
