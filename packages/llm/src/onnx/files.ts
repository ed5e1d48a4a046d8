// Where exporters put a decoder, and what their settings say of it.

import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { TensorportError } from '@tensorport/core';
import { fileError, locatePart } from '@tensorport/core/backend';
import * as v from 'valibot';
import { readOptionalJson } from '../model-files.js';

const MAX_CONFIG_BYTES = 1 << 20;
const GENAI_CONFIG = 'genai_config.json';
/** The names of a decoder that takes a cache, the best first. */
const STEMS = ['model', 'decoder_model_merged'];
/** Of a repository's variants, the first of these. */
const VARIANTS = ['_q4', '', '_quantized', '_int8', '_uint8', '_bnb4', '_q4f16', '_fp16'];

const Count = v.nullish(v.pipe(v.number(), v.safeInteger(), v.minValue(1)));

const GenaiConfig = v.object({
  model: v.object({
    context_length: Count,
    vocab_size: Count,
    decoder: v.object({ filename: v.optional(v.string()), head_size: Count }),
  }),
});

const SIZES = {
  max_position_embeddings: Count,
  n_positions: Count,
  max_seq_len: Count,
  vocab_size: Count,
  head_dim: Count,
  hidden_size: Count,
  num_attention_heads: Count,
};
const Config = v.object({ ...SIZES, text_config: v.nullish(v.object(SIZES)) });

/** What a graph may leave open. */
export type Settings = Readonly<
  Record<'contextLength' | 'vocabularySize' | 'headDepth', number | undefined>
>;

/** The decoder in a folder, or in its `onnx` folder. It gives nothing if there is no ONNX file. */
export async function findOnnxDecoder(folder: string): Promise<string | undefined> {
  const owner = join(folder, GENAI_CONFIG);
  const location = (await genaiModelIn(folder))?.decoder.filename;
  if (location) return (await locatePart({ location, role: 'decoder', folder, owner })).path;
  for (const place of [folder, join(folder, 'onnx')]) {
    const all = await readdir(place).catch((error: unknown) => absent(place, error));
    const names = all?.filter((name) => /\.onnx$/i.test(name)) ?? [];
    if (names.length > 0) return join(place, chosenAmong(names, place));
  }
  return undefined;
}

function chosenAmong(names: readonly string[], folder: string): string {
  const known = STEMS.flatMap((stem) => VARIANTS.map((variant) => `${stem}${variant}.onnx`));
  const name = names.length === 1 ? names[0] : known.find((each) => names.includes(each));
  if (name) return name;
  throw new TensorportError('INVALID_ARGUMENT', `${folder} has several models.`, {
    fix: `Name one of ${names.slice(0, 30).join(', ')}.`,
  });
}

/** From the settings beside the model, or else one folder up. */
export async function settingsOf(path: string): Promise<Settings | undefined> {
  for (const folder of [dirname(path), dirname(dirname(path))]) {
    const genai = await genaiModelIn(folder);
    if (genai) {
      return {
        contextLength: genai.context_length ?? undefined,
        vocabularySize: genai.vocab_size ?? undefined,
        headDepth: genai.decoder.head_size ?? undefined,
      };
    }
    const config = await readOptionalJson(join(folder, 'config.json'), Config, MAX_CONFIG_BYTES);
    if (!config) continue;
    const sizes = config.text_config ?? config;
    const { hidden_size: width, num_attention_heads: heads } = sizes;
    return {
      contextLength:
        sizes.max_position_embeddings ?? sizes.n_positions ?? sizes.max_seq_len ?? undefined,
      vocabularySize: sizes.vocab_size ?? undefined,
      headDepth: sizes.head_dim ?? (width && heads ? Math.floor(width / heads) : undefined),
    };
  }
  return undefined;
}

async function genaiModelIn(
  folder: string,
): Promise<v.InferOutput<typeof GenaiConfig>['model'] | undefined> {
  return (await readOptionalJson(join(folder, GENAI_CONFIG), GenaiConfig, MAX_CONFIG_BYTES))?.model;
}

function absent(path: string, error: unknown): undefined {
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
  throw fileError(`${path} cannot be read`, error);
}
