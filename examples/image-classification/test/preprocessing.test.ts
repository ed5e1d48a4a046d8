import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, expect, test } from 'vitest';
import { readImage } from '../src/image.js';

const folder = mkdtempSync(join(tmpdir(), 'tensorport-images-'));
afterAll(() => rmSync(folder, { recursive: true }));

const config = {
  input_size: [3, 2, 2],
  interpolation: 'bicubic',
  crop_pct: 0.5,
  mean: [0, 0.5, 1],
  std: [1, 0.5, 0.25],
};

const filled = (background, channels = 3) =>
  sharp({ create: { width: 30, height: 20, channels, background } });

test.for([
  ['colour', filled('#ff0000'), [1, -1, -4]],
  ['grey', filled('black').toColourspace('b-w'), [0, -1, -4]],
  ['16-bit', filled('#ff0000').toColourspace('rgb16'), [1, -1, -4]],
  ['transparent', filled('#00000000', 4), [1, 1, 0]],
  ['framed', filled('#ff0000').resize(90, 90).extend({ left: 200, right: 200 }), [1, -1, -4]],
])('a %s image becomes three normalized planes', async ([name, image, levels]) => {
  const path = join(folder, `${name}.png`);
  await image.toFile(path);
  const { shape, data } = await readImage(path, config);
  expect(shape).toEqual([1, 3, 2, 2]);
  expect([...data]).toEqual(levels.flatMap((level) => Array(4).fill(expect.closeTo(level, 1))));
});
