import { readFile } from 'node:fs/promises';
import { fetchModelFile } from '@tensorport/hub';
import { RESNET_18 } from './resnet.js';

/** timm's config has no names for the classes, and this model has the same 1,000. */
const LABELS_REPO = 'microsoft/resnet-50';

/** How the model expects its images: `pretrained_cfg` in a timm config.json. */
export interface Preprocessing {
  readonly input_size: readonly [channels: number, height: number, width: number];
  readonly interpolation: 'bicubic' | 'bilinear';
  /** How much of the shorter side the central crop keeps. */
  readonly crop_pct: number;
  readonly mean: readonly number[];
  readonly std: readonly number[];
}

/** Reads the model's config, which it downloads once. */
export async function fetchPreprocessing(): Promise<Preprocessing> {
  return (await fetchConfig<{ pretrained_cfg: Preprocessing }>(RESNET_18)).pretrained_cfg;
}

/** The names of ImageNet's classes, in the order of the logits. */
export async function fetchLabels(): Promise<string[]> {
  const { id2label } = await fetchConfig<{ id2label: Record<number, string> }>(LABELS_REPO);
  return Object.values(id2label);
}

async function fetchConfig<Config>(repo: string): Promise<Config> {
  return JSON.parse(await readFile(await fetchModelFile(repo, 'config.json'), 'utf8'));
}
