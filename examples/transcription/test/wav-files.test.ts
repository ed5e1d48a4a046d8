import { expect, test } from 'vitest';
import { readAudio } from '../src/audio.js';
import { intoWindows } from '../src/windows.js';
import { command, sandbox, wav, write } from './sandbox.js';

const tone = (hertz, rate, seconds = 0.5) =>
  Array.from({ length: rate * seconds }, (_, at) => Math.sin((2 * Math.PI * hertz * at) / rate));
/** The filter needs a moment to settle at each end. */
const middle = (samples) => [...samples.slice(500, -500)];

test.each([
  [16_000, '16', 1, (x) => Math.round(x * 2 ** 15)],
  [8000, '8', 1, (x) => Math.round(x * 2 ** 7) + 128],
  [44_100, '24', 2, (x) => Math.round(x * 2 ** 23)],
  [48_000, '32', 6, (x) => Math.round(x * 2 ** 31)],
  [22_050, '32f', 2, (x) => x],
  [96_000, '64', 1, (x) => x],
])('%i Hz, format %s, %i channels becomes mono at 16 kHz', async (rate, format, count, encode) => {
  // Only the last channel has the tone.
  const channels = Array.from({ length: count }, (_, channel) =>
    tone(50, rate).map((x) => encode(channel === count - 1 ? x / 2 : 0)),
  );
  const samples = await readAudio(write('tone.wav', wav(rate, format, channels)));
  expect(Math.abs(samples.length - 8000)).toBeLessThanOrEqual(1);
  const expected = middle(tone(50, 16_000));
  const errors = middle(samples).map((x, at) => Math.abs(2 * count * x - expected[at]));
  // Resampling may delay the tone by a sample.
  expect(Math.max(...errors)).toBeLessThan(0.06);
});

test('a tone too high for 16 kHz is removed, not folded down', async () => {
  const samples = await readAudio(write('high.wav', wav(48_000, '32f', [tone(12_000, 48_000)])));
  expect(Math.max(...middle(samples).map(Math.abs))).toBeLessThan(0.01);
});

test('long sound is cut in its pauses, and none is lost', () => {
  const samples = Float32Array.from(tone(100, 16_000, 70));
  for (const second of [27, 55]) samples.fill(0, second * 16_000, (second + 0.2) * 16_000);
  const seconds = [...intoWindows(samples)].map(({ length }) => length / 16_000);
  expect(seconds).toEqual([27.1, 28, 14.9]);
});

test.each([
  ['song.mp3', 'ID3 and so on', /cannot be read as WAV .*ffmpeg/],
  ['empty.wav', '', /holds no sound/],
  ['cut.wav', wav(16_000, '16', [[1, 2, 3]]).subarray(0, 30), /holds no sound/],
  ['slow.wav', wav(1, '16', [[1, 2, 3]]), /samples a second, but has 1\./],
  ['nan.wav', wav(16_000, '32f', [[0, Number.NaN]]), /not finite/],
])('%s is refused, with the reason', async (name, contents, message) => {
  await expect(readAudio(write(name, contents))).rejects.toThrow(message);
});

test('the command prints one line for a file that it cannot use', () => {
  for (const path of [write('notes.wav', 'some text'), 'absent.wav', sandbox]) {
    const { status, stderr } = command(path);
    expect(stderr).toMatch(/^error: .*\n$/);
    expect(stderr).toContain(path);
    expect(status).toBe(1);
  }
});
