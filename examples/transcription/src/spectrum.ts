// Whisper's frames hold 400 samples, and JavaScript's usual FFT libraries take only powers of two.

/** Makes a function that gives the power at each frequency of a frame, from 0 to half its length. */
export function powerSpectrum(length: number): (frame: Float64Array) => Float64Array {
  const angles = Float64Array.from({ length }, (_, step) => (-2 * Math.PI * step) / length);
  const [cosines, sines] = [angles.map(Math.cos), angles.map(Math.sin)];

  /** Cooley and Tukey's transform of every `stride`th sample. Real and imaginary parts alternate. */
  function transform(frame: Float64Array, first: number, stride: number): number[] {
    const size = length / stride;
    if (size === 1) return [frame[first] ?? 0, 0];
    const parts = leastFactor(size);
    const sums = new Array<number>(2 * size).fill(0);
    for (let part = 0; part < parts; part++) {
      const values = transform(frame, first + part * stride, stride * parts);
      for (let at = 0; at < sums.length; at += 2) {
        const step = ((at / 2) * part * stride) % length;
        const cosine = cosines[step] ?? 0;
        const sine = sines[step] ?? 0;
        const real = values[at % values.length] ?? 0;
        const imaginary = values[(at + 1) % values.length] ?? 0;
        sums[at] = (sums[at] ?? 0) + real * cosine - imaginary * sine;
        sums[at + 1] = (sums[at + 1] ?? 0) + real * sine + imaginary * cosine;
      }
    }
    return sums;
  }

  return (frame) => {
    const values = transform(frame, 0, 1);
    return new Float64Array(Math.floor(length / 2) + 1).map(
      (_, bin) => (values[2 * bin] ?? 0) ** 2 + (values[2 * bin + 1] ?? 0) ** 2,
    );
  };
}

function leastFactor(number: number): number {
  let factor = 2;
  while (number % factor !== 0) factor++;
  return factor;
}
