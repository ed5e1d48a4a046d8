import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { InputError } from '@tensorport/command-line';
import { fetchModelFolder } from '@tensorport/hub';
import type { Config } from './decode.js';

const REPOSITORY = 'Xenova/whisper-tiny.en';
const FILES = {
  config: 'config.json',
  generation: 'generation_config.json',
  tokenizer: 'tokenizer.json',
  tokenizerConfig: 'tokenizer_config.json',
  encoder: 'onnx/encoder_model.onnx',
  decoder: 'onnx/decoder_model_merged.onnx',
};

/** The paths of Whisper's two ONNX models, and what the files beside them say. */
export interface ModelFiles {
  readonly encoder: string;
  readonly decoder: string;
  readonly config: Config;
  readonly tokenizer: Tokenizer;
}

/** Opens the model's files, which it downloads once. */
export async function fetchWhisper(): Promise<ModelFiles> {
  const folder = await fetchModelFolder(REPOSITORY, Object.values(FILES));
  const json = (name: string): Promise<object> => readJson(join(folder, name));
  return {
    encoder: join(folder, FILES.encoder),
    decoder: join(folder, FILES.decoder),
    config: { ...(await json(FILES.config)), ...(await json(FILES.generation)) } as Config,
    tokenizer: new Tokenizer(await json(FILES.tokenizer), await json(FILES.tokenizerConfig)),
  };
}

async function readJson(path: string): Promise<object> {
  try {
    return JSON.parse(await readFile(path, 'utf8'));
  } catch (cause) {
    const reason = (cause as Error).message.replace(/\s+/g, ' ');
    throw new InputError(`${path} is damaged (${reason}). Delete it, to download it again.`);
  }
}
