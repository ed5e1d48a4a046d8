import { SAMPLE_RATE } from './audio.js';

/** The samples that Whisper hears at once. */
export const WINDOW_LENGTH = 30 * SAMPLE_RATE;
/** How far before a window's end a pause is looked for. */
const REACH = 5 * SAMPLE_RATE;
const PAUSE_LENGTH = SAMPLE_RATE / 5;

/** Cuts sound into pieces that fit a window, at quiet moments, so that words stay whole. */
export function* intoWindows(samples: Float32Array): Generator<Float32Array> {
  let rest = samples;
  while (rest.length > WINDOW_LENGTH) {
    const cut = quietestMoment(rest, WINDOW_LENGTH - REACH, WINDOW_LENGTH);
    yield rest.subarray(0, cut);
    rest = rest.subarray(cut);
  }
  yield rest;
}

function quietestMoment(samples: Float32Array, from: number, to: number): number {
  let quietest = { start: from, energy: Infinity };
  for (let start = from; start + PAUSE_LENGTH <= to; start += PAUSE_LENGTH / 4) {
    const energy = samples.subarray(start, start + PAUSE_LENGTH).reduce((sum, x) => sum + x * x, 0);
    if (energy <= quietest.energy) quietest = { start, energy };
  }
  return quietest.start + PAUSE_LENGTH / 2;
}
