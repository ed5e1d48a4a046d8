import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type HostTensor, hostTensor } from '@tensorport/core';
import { fetchModelFile } from '@tensorport/hub';
import { cachedFolder, fetchSdk, runPython, sdks } from '@tensorport/tooling';
import { openWeights } from '@tensorport/weights-mmap';
import type { Feeds } from '../sides/session.js';

const SOURCES = new URL('../../python/zoo/', import.meta.url);
const PIPER_VOICE = 'en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx';

/** One file of the zoo. */
export interface ZooModel {
  /** Such as `resnet` or `resnet-quantized`. */
  readonly name: string;
  readonly path: string;
  readonly feeds: Feeds;
  /** For a quantized file, the one that it was made from. */
  readonly original?: string;
  /** Whether its samples follow phases or durations that a last bit can change. */
  readonly speaks: boolean;
}

/** Each model in float32 and then quantized, or those whose names match. The first call exports all. */
export async function* zooModels(only?: RegExp): AsyncIterable<ZooModel> {
  const folder = await exportZoo();
  const listing = await readFile(join(folder, 'zoo.json'), 'utf8');
  for (const { name, speaks } of JSON.parse(listing) as Pick<ZooModel, 'name' | 'speaks'>[]) {
    const feeds = await readFeeds(join(folder, `${name}.safetensors`));
    const pathOf = (stem: string): string => join(folder, `${stem}.onnx`);
    const files = [{ name }, { name: `${name}-quantized`, original: pathOf(name) }];
    for (const file of files) {
      if (only?.test(file.name) ?? true) yield { ...file, path: pathOf(file.name), feeds, speaks };
    }
  }
}

async function exportZoo(): Promise<string> {
  const names = (await readdir(SOURCES)).filter((name) => name.endsWith('.py')).sort();
  return cachedFolder({
    name: 'zoo',
    key: await Promise.all(names.map((name) => readFile(new URL(name, SOURCES), 'utf8'))),
    async make(target) {
      console.error('Exporting the zoo, which takes some minutes');
      const published = JSON.stringify(await fetchPublished());
      await runPython('exporters', new URL('export.py', SOURCES), [target, published]);
    },
  });
}

async function fetchPublished(): Promise<Record<string, string>> {
  const ocr = await fetchSdk(sdks['ocr-models']);
  return {
    piper: await fetchModelFile('rhasspy/piper-voices', PIPER_VOICE),
    kokoro: await fetchModelFile('onnx-community/Kokoro-82M-v1.0-ONNX', 'onnx/model.onnx'),
    silero: join(await fetchSdk(sdks['silero-vad']), 'silero_vad.onnx'),
    'ocr-detector': join(ocr, 'detector.onnx'),
    'ocr-recognizer': join(ocr, 'recognizer.onnx'),
  };
}

async function readFeeds(path: string): Promise<Feeds> {
  using weights = await openWeights(path);
  const feeds: Record<string, HostTensor> = {};
  for (const name of weights.names) {
    const { dtype, shape, data } = weights.get(name);
    feeds[name] = hostTensor(dtype, shape, data.slice());
  }
  return feeds;
}
