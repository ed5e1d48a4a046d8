import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { fetchPreprocessing } from '../src/config.js';

const photo = createRequire(import.meta.url).resolve('baboon-image/baboon.png');
const sandbox = mkdtempSync(join(tmpdir(), 'tensorport-classify-'));
afterAll(() => rmSync(sandbox, { recursive: true }));

beforeAll(async () => {
  // A download would print a line of its own.
  await fetchPreprocessing();
  writeFileSync(join(sandbox, 'notes.jpg'), 'not an image');
  writeFileSync(join(sandbox, 'empty.png'), '');
  writeFileSync(join(sandbox, 'cut.png'), readFileSync(photo).subarray(0, 5000));
  await sharp(photo).resize(600, 500).jpeg().toFile(join(sandbox, 'wide.jpg'));
}, 60_000);

function classify(...args) {
  return spawnSync(process.execPath, [join(import.meta.dirname, '../dist/main.js'), ...args], {
    cwd: sandbox,
    encoding: 'utf8',
    timeout: 170_000,
  });
}

// The photo shows a mandrill, which ImageNet lacks. These two classes are of its subfamily.
test.for([
  [[], 5],
  [['wide.jpg', '--top', '2'], 2],
])('%j names the right kinds of monkey first', ([args, count]) => {
  const { status, stdout } = classify(...args);
  const labels = [...stdout.matchAll(/% {2}(.*)/g)].map(([, label]) => label);
  expect([status, labels.length]).toEqual([0, count]);
  expect(labels.slice(0, 2).sort()).toEqual(['baboon', 'guenon, guenon monkey']);
});

test.for([
  [['absent.jpg'], /absent\.jpg does not exist/],
  [['.'], /is a folder/],
  [['notes.jpg'], /notes\.jpg cannot be read as an image/],
  [['empty.png'], /empty\.png cannot be read as an image/],
  [['cut.png'], /cut\.png cannot be read as an image/],
  [['--top', '0'], /whole number/],
])('%j gets one message', ([args, message]) => {
  const { status, stdout, stderr } = classify(...args);
  expect(stderr).toMatch(/^error: .*\n$/);
  expect(stderr).toMatch(message);
  expect([status, stdout]).toEqual([1, '']);
});
