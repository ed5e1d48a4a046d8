import { readFile } from 'node:fs/promises';
import { InputError } from '@tensorport/command-line';
import { type HostTensor, hostTensor } from '@tensorport/core';
import sharp from 'sharp';
import type { Preprocessing } from './config.js';

const KERNELS = { bicubic: 'cubic', bilinear: 'linear' } as const;

const PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: 'does not exist',
  EISDIR: 'is a folder',
};

/** An image file as the model's input: upright, cropped to its centre and normalized. */
export async function readImage(path: string, config: Preprocessing): Promise<HostTensor> {
  const rgb = await decode(path, await readBytes(path), config);
  const [channels, height, width] = config.input_size;
  const area = height * width;
  const planes = Float32Array.from({ length: channels * area }, (_, index) => {
    const channel = Math.floor(index / area);
    const level = (rgb[(index % area) * channels + channel] as number) / 255;
    return (level - (config.mean[channel] as number)) / (config.std[channel] as number);
  });
  return hostTensor('float32', [1, ...config.input_size], planes);
}

async function readBytes(path: string): Promise<Buffer> {
  try {
    return await readFile(path);
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    const problem = PROBLEMS[code] ?? `cannot be read (${message})`;
    throw new InputError(`${path} ${problem}. Give the path of a JPEG or PNG file.`);
  }
}

/** The crop's pixels, each as a byte of red, of green and of blue. */
async function decode(path: string, bytes: Buffer, config: Preprocessing): Promise<Buffer> {
  const [, height, width] = config.input_size;
  const scaled = (size: number): number => Math.floor(size / config.crop_pct);
  const margin = (size: number): number => Math.round((scaled(size) - size) / 2);
  try {
    // Cameras write files that decoders warn about and still read in full.
    return await sharp(bytes, { autoOrient: true, failOn: 'error' })
      .flatten({ background: 'white' })
      .resize(scaled(width), scaled(height), { kernel: KERNELS[config.interpolation] })
      .extract({ left: margin(width), top: margin(height), width, height })
      .toColourspace('srgb')
      .raw()
      .toBuffer();
  } catch (error) {
    const [reason] = (error as Error).message.split('\n');
    throw new InputError(
      `${path} cannot be read as an image (${reason}). Give a JPEG or PNG file.`,
    );
  }
}
