import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import wavefile from 'wavefile';

export const sandbox = mkdtempSync(join(tmpdir(), 'tensorport-transcription-'));
afterAll(() => rmSync(sandbox, { recursive: true }));

/** Writes a file in the sandbox, and gives its path. */
export function write(name, contents) {
  const path = join(sandbox, name);
  writeFileSync(path, contents);
  return path;
}

export function wav(rate, format, channels) {
  const file = new wavefile.WaveFile();
  file.fromScratch(channels.length, rate, format, channels);
  return file.toBuffer();
}

export const canSpeak = spawnSync('espeak-ng', ['--version']).status === 0;

/** The path of a WAV file in which the text is spoken. */
export function speak(text) {
  const path = join(sandbox, 'spoken.wav');
  execFileSync('espeak-ng', ['-v', 'en-us', '-s', '150', '-w', path, text]);
  return path;
}

/** Runs the built command in the sandbox. */
export function command(...args) {
  return spawnSync(process.execPath, [join(import.meta.dirname, '../dist/main.js'), ...args], {
    cwd: sandbox,
    encoding: 'utf8',
    timeout: 170_000,
  });
}
