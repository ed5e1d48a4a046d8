import { readFile } from 'node:fs/promises';
import { wav } from '@audio/decode-wav/audio';
import { InputError } from '@tensorport/command-line';
import resampler from 'wave-resampler';

/** The samples in each second of what Whisper hears. */
export const SAMPLE_RATE = 16_000;
const LEAST_RATE = 1000;
const GREATEST_RATE = 768_000;

const READ_FAILURES: Readonly<Record<string, string>> = {
  ENOENT: 'does not exist. Check the path.',
  EISDIR: 'is a folder. Give a WAV file.',
  EACCES: 'may not be read. Check its permissions.',
};
const HOW_TO_CONVERT = 'Convert it, as with `ffmpeg -i INPUT speech.wav`.';

/** The sound in a WAV file, as one channel at `SAMPLE_RATE`, from -1 to 1. */
export async function readAudio(path: string): Promise<Float32Array> {
  const bytes = await readFile(path).catch(({ code = '', message }: NodeJS.ErrnoException) => {
    throw new InputError(`${path} ${READ_FAILURES[code] ?? `cannot be read (${message}).`}`);
  });
  const { channelData, sampleRate } = await decode(path, bytes);
  const samples = mix(channelData);
  if (samples.length === 0) {
    throw new InputError(`${path} holds no sound. Check that it was written to its end.`);
  }
  if (sampleRate < LEAST_RATE || sampleRate > GREATEST_RATE) {
    throw new InputError(
      `${path} must have ${LEAST_RATE} to ${GREATEST_RATE} samples a second, but has ${sampleRate}. ${HOW_TO_CONVERT}`,
    );
  }
  if (!samples.every(Number.isFinite)) {
    throw new InputError(`${path} has samples that are not finite numbers. Export it again.`);
  }
  if (sampleRate === SAMPLE_RATE) return samples;
  return new Float32Array(resampler.resample(samples, sampleRate, SAMPLE_RATE));
}

async function decode(path: string, bytes: Buffer) {
  try {
    // The decoder aligns its samples with `slice`, which on a Buffer copies nothing.
    return await wav.decode(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length));
  } catch (cause) {
    const reason = (cause as Error).message;
    throw new InputError(`${path} cannot be read as WAV (${reason}). ${HOW_TO_CONVERT}`);
  }
}

function mix(channels: readonly Float32Array[]): Float32Array {
  return new Float32Array(channels[0]?.length ?? 0).map(
    (_, at) => channels.reduce((sum, channel) => sum + (channel[at] ?? 0), 0) / channels.length,
  );
}
