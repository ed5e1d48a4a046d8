/**
 * `TENSORPORT_ONNX_PADDING`, a switch for tests. `none` compiles for exact sizes. `high` and `low` pad
 * every size of every input, even one that the model fixes, and fill the padding with NaN and the
 * greatest integer, or with minus infinity and the least.
 */
export function paddingMode(): 'auto' | 'none' | 'high' | 'low' {
  const mode = process.env.TENSORPORT_ONNX_PADDING;
  return mode === 'none' || mode === 'high' || mode === 'low' ? mode : 'auto';
}

export function isPaddingForced(): boolean {
  return paddingMode() === 'high' || paddingMode() === 'low';
}
