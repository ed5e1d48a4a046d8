import { type HostTensor, hostTensor } from '@tensorport/core';
import { SAMPLE_RATE } from './audio.js';
import { powerSpectrum } from './spectrum.js';
import { WINDOW_LENGTH } from './windows.js';

const BANDS = 80;
const FRAME_LENGTH = 400;
const HOP = 160;
const FRAMES = WINDOW_LENGTH / HOP;
/** Powers of ten below the loudest value, under which all is equally quiet. */
const DYNAMIC_RANGE = 8;

const HANN = new Float64Array(FRAME_LENGTH).map(
  (_, at) => Math.sin((Math.PI * at) / FRAME_LENGTH) ** 2,
);
const spectrumOf = powerSpectrum(FRAME_LENGTH);

// Slaney's mel scale is linear up to a knee, and logarithmic above it.
const KNEE = { hertz: 1000, mels: 15 };
const LOG_STEP = Math.log(6.4) / 27;
const TOP_MELS = KNEE.mels + Math.log(SAMPLE_RATE / 2 / KNEE.hertz) / LOG_STEP;
const FILTERS = Array.from({ length: BANDS }, (_, band) => melFilter(band));

/** Whisper's log-mel spectrogram of one window of sound, which silence fills up to 30 seconds. */
export function logMel(samples: Float32Array): HostTensor<'float32'> {
  const levels = new Float64Array(BANDS * FRAMES);
  for (let frame = 0; frame < FRAMES; frame++) {
    const spectrum = spectrumOf(frameAround(samples, frame * HOP));
    for (const [band, { first, weights }] of FILTERS.entries()) {
      const power = weights.reduce(
        (sum, weight, at) => sum + weight * (spectrum[first + at] ?? 0),
        0,
      );
      levels[band * FRAMES + frame] = Math.log10(Math.max(power, 1e-10));
    }
  }
  const floor = levels.reduce((a, b) => Math.max(a, b)) - DYNAMIC_RANGE;
  const scaled = levels.map((level) => (Math.max(level, floor) + 4) / 4);
  return hostTensor('float32', [1, BANDS, FRAMES], scaled);
}

/** A frame that reaches past an end of the window sees the window mirrored there. */
function frameAround(samples: Float32Array, centre: number): Float64Array {
  return HANN.map((weight, at) => {
    const position = Math.abs(centre - FRAME_LENGTH / 2 + at);
    return weight * (samples[Math.min(position, 2 * (WINDOW_LENGTH - 1) - position)] ?? 0);
  });
}

/** A triangle of area 1 over the spectrum, as its weights from the bin `first` on. */
function melFilter(band: number): { first: number; weights: number[] } {
  const [low, peak, high] = [edge(band), edge(band + 1), edge(band + 2)];
  const binWidth = SAMPLE_RATE / FRAME_LENGTH;
  const first = Math.ceil(low / binWidth);
  const weights = Array.from({ length: Math.ceil(high / binWidth) - first }, (_, at) => {
    const hertz = (first + at) * binWidth;
    const height = Math.min((hertz - low) / (peak - low), (high - hertz) / (high - peak));
    return (2 * height) / (high - low);
  });
  return { first, weights };
}

/** The frequency at which a band starts. The bands are evenly spaced in mels. */
function edge(band: number): number {
  const mels = (TOP_MELS * band) / (BANDS + 1);
  return (
    KNEE.hertz * (mels < KNEE.mels ? mels / KNEE.mels : Math.exp((mels - KNEE.mels) * LOG_STEP))
  );
}
