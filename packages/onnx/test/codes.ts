// Random quantized tensors.

/** Any code of an integer dtype that fits 8 bits. */
export function codes(draw, shape, dtype) {
  const count = dtype.endsWith('t4') ? 16 : 256;
  const least = dtype[0] === 'u' ? 0 : -count / 2;
  return draw.filled(shape, dtype, () => draw.int(least, least + count - 1));
}

/** On a CPU without VNNI, the peer's sums saturate if signed weights take more than 7 bits. */
export const weightCodes = (draw, shape, dtype) =>
  dtype === 'int8' ? draw.filled(shape, dtype, () => draw.int(-63, 63)) : codes(draw, shape, dtype);

/** A scale, and a zero point near the middle. */
export const mapping = (draw, dtype, least = 0.01, most = 0.1) => [
  draw.filled([], 'float32', () => draw.float(least, most)),
  draw.filled([], dtype, () => draw.int(-40, 40) + (dtype === 'uint8' ? 128 : 0)),
];
