// Random quantized tensors.

const RANGES = { uint8: [0, 255], int8: [-128, 127], uint4: [0, 15], int4: [-8, 7] };

/** Any code of an integer dtype of 4 or 8 bits. */
export const codes = (draw, shape, dtype) =>
  draw.filled(shape, dtype, () => draw.int(...RANGES[dtype]));

/** On a CPU without VNNI, the peer's sums saturate if signed weights take more than 7 bits. */
export const weightCodes = (draw, shape, dtype) =>
  dtype === 'int8' ? draw.filled(shape, dtype, () => draw.int(-63, 63)) : codes(draw, shape, dtype);

/** A scale, and a zero point near the middle. */
export const mapping = (draw, dtype, least = 0.01, most = 0.1) => [
  draw.filled([], 'float32', () => draw.float(least, most)),
  draw.filled([], dtype, () => draw.int(-40, 40) + (dtype === 'uint8' ? 128 : 0)),
];
