import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '@tensorport/command-line';
import { fetchModelFolder } from '@tensorport/hub';

const REPOSITORY = 'rhasspy/piper-voices';
const MODEL = 'en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx';

/** The path of a Piper model, and what the file beside it says. */
export interface Voice {
  readonly path: string;
  readonly audio: { readonly sample_rate: number };
  readonly espeak: { readonly voice: string };
  readonly inference: Readonly<Record<'noise_scale' | 'length_scale' | 'noise_w', number>>;
  readonly phoneme_id_map: Readonly<Record<string, readonly number[]>>;
}

/** Opens the voice's files, which it downloads once. */
export async function fetchVoice(): Promise<Voice> {
  const path = join(await fetchModelFolder(REPOSITORY, [MODEL, `${MODEL}.json`]), MODEL);
  try {
    return { ...JSON.parse(await readFile(`${path}.json`, 'utf8')), path };
  } catch (cause) {
    throw new InputError(`${path}.json is damaged. Delete it, to download it again.`, { cause });
  }
}
