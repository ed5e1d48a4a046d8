import { expect, test } from 'vitest';
import { logMel } from '../src/features.js';

/** Frame, band and value, from `WhisperFeatureExtractor` in Python's transformers 5.27.1. */
const REFERENCE = [
  [0, 0, 1.39326],
  [0, 60, -0.22732],
  [0, 79, -0.40394],
  [1, 2, 1.41695],
  [300, 22, 1.38323],
  [300, 23, 1.41871],
  [1000, 51, 1.25924],
  [1000, 52, 1.3498],
  [1500, 0, -0.54744],
  [2000, 68, 0.48793],
  [2000, 69, 1.28243],
  [2999, 78, 0.10676],
  [2999, 79, 1.15868],
];

test('a tone that rises through every band has the features that transformers gives it', () => {
  const chirp = (seconds) => Math.sin(2 * Math.PI * (100 * seconds + 130 * seconds ** 2)) / 2;
  const { shape, data } = logMel(new Float32Array(480_000).map((_, at) => chirp(at / 16_000)));
  expect(shape).toEqual([1, 80, 3000]);
  for (const [frame, band, value] of REFERENCE) {
    expect(data[band * 3000 + frame], `frame ${frame}, band ${band}`).toBeCloseTo(value, 4);
  }
});
