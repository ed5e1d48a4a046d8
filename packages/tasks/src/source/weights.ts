// Which one set of a model's weights is used, and which files belong to it.

import { join, posix } from 'node:path';
import { TensorportError } from '@tensorport/core';
import { quote } from '@tensorport/core/backend';
import { type Files, firstOf, partOf, readJson } from './files.js';

/**
 * Who will read the files: a task on whole texts, a generator, `loadModel`, or any of those.
 * @public
 */
export type Purpose = 'text' | 'generator' | 'model' | 'any';

const SAFETENSORS = ['model.safetensors', 'model.safetensors.index.json'];
const ONNX = ['model', 'decoder_model_merged'].flatMap((stem) => [
  `onnx/${stem}.onnx`,
  `${stem}.onnx`,
]);
/** For a repository that has no plain export. Each runs on a processor. */
const ONNX_VARIANT = ['quantized', 'q4', 'int8', 'uint8'].map(
  (variant) => new RegExp(`^(onnx/)?(model|decoder_model_merged)_${variant}\\.onnx$`),
);
const GGUF_TYPE = ['Q4_K_M', 'Q4_K_S', 'Q4_0', 'Q5_K_M', 'Q6_K', 'Q8_0', 'F16', 'BF16', 'F32'].map(
  (type) => new RegExp(`(^|[^a-z\\d])${type}(-\\d{5}-of-\\d{5})?\\.gguf$`, 'i'),
);
const GGUF_PART = /-(\d{5})-of-(\d{5})(?=\.gguf$)/i;
const SHARD = /-\d{5}-of-\d{5}\.safetensors$/;
/** macOS's notes on other files, and the GGUFs that only accompany a model. */
const NO_MODEL = /(^|\/)\._|(mmproj|imatrix)[^/]*\.gguf$/i;

/** Whether the loaders take this file's folder in its place. */
export function standsForFolder(file: string): boolean {
  return /\.(safetensors|json)$/i.test(file);
}

/** The path of the main file. `name` is what errors call the model. */
export async function chooseWeights(files: Files, purpose: Purpose, name: string): Promise<string> {
  const config = purpose === 'model' ? {} : await readJson(files, 'config.json');
  const safetensors = (await isKnown(config, purpose)) && (await firstOf(files, SAFETENSORS));
  if (safetensors) return safetensors;
  const usual = (await genaiDecoder(files, purpose)) ?? (await firstOf(files, usualOnnx(purpose)));
  const other = usual ?? (await chooseListed(files, purpose, name));
  if (other) return other;
  const fix = 'Name its ONNX or GGUF file, as owner/name:file, or take an export of it to ONNX.';
  if (typeof config.model_type === 'string' && (await firstOf(files, SAFETENSORS))) {
    const detail = `${name} has the architecture ${quote(config.model_type)}, which cannot run from safetensors${purpose === 'generator' ? ' as a generator' : ''}.`;
    throw new TensorportError('UNSUPPORTED', detail, { fix });
  }
  const wanted = purpose === 'model' ? 'ONNX file' : 'safetensors with a config.json, ONNX or GGUF';
  throw new TensorportError('NOT_FOUND', `${name} has no ${wanted}, or does not exist.`, { fix });
}

/** Downloads the main file, with its shards, its other parts or its external data. */
export async function fetchWeights(files: Files, file: string): Promise<string> {
  const folder = await files.fetch([file]);
  return files.fetch(await partsOf(files, file, folder));
}

async function isKnown(config: Record<string, unknown>, purpose: Purpose): Promise<boolean> {
  if (config.model_type === undefined) return false;
  if (purpose !== 'generator') {
    return (await import('../encoder/architectures.js')).knowsArchitecture(config);
  }
  const { ARCHITECTURES } = await import('@tensorport/llm/tools');
  return ARCHITECTURES.some(({ modelTypes }) => modelTypes.includes(config.model_type as string));
}

/** Only a generator can use a decoder with no more said: it may be one half of a model. */
function usualOnnx(purpose: Purpose): readonly string[] {
  return purpose === 'generator' || purpose === 'any' ? ONNX : ONNX.slice(0, 2);
}

async function genaiDecoder(files: Files, purpose: Purpose): Promise<string | undefined> {
  if (purpose !== 'generator' && purpose !== 'any') return undefined;
  const { model } = await readJson(files, 'genai_config.json');
  const filename: unknown = Object(model).decoder?.filename;
  return filename === undefined ? undefined : partOf('genai_config.json', filename);
}

async function chooseListed(
  files: Files,
  purpose: Purpose,
  name: string,
): Promise<string | undefined> {
  const all = (await files.list()).filter((path) => !NO_MODEL.test(path));
  const onnx = all.filter((path) => /\.(onnx|ort)$/i.test(path));
  const isFirstPart = (path: string): boolean => Number(GGUF_PART.exec(path)?.[1] ?? 1) === 1;
  const ggufs = all.filter(
    (path) => purpose !== 'model' && /\.gguf$/i.test(path) && isFirstPart(path),
  );
  const chosen = bestOf(onnx, ONNX_VARIANT) ?? bestOf(ggufs, GGUF_TYPE);
  if (chosen || onnx.length + ggufs.length === 0) return chosen;
  const names = [...onnx, ...ggufs].sort().slice(0, 30).map(quote).join(', ');
  throw new TensorportError('INVALID_ARGUMENT', `${name} has several models.`, {
    fix: `Name one of ${names}, with the option file or as owner/name:file.`,
  });
}

/** Two files of one type are two models, and only the user can choose between those. */
function bestOf(paths: readonly string[], patterns: readonly RegExp[]): string | undefined {
  const groups = patterns.map((pattern) => paths.filter((path) => pattern.test(path)));
  const best = groups.find((group) => group.length > 0) ?? paths;
  return best.length === 1 ? best[0] : undefined;
}

async function partsOf(files: Files, file: string, folder: string): Promise<string[]> {
  if (/\.onnx$/i.test(file)) return externalData(files, file, folder);
  const count = Number(GGUF_PART.exec(file)?.[2] ?? 0);
  if (count > 0) {
    const numbers = Array.from({ length: count }, (_, at) => String(at + 1).padStart(5, '0'));
    return numbers.map((number) => file.replace(GGUF_PART, `-${number}-of-$2`));
  }
  const index = file.replace(SHARD, '.safetensors.index.json');
  if (!index.endsWith('.safetensors.index.json')) return [];
  const shards = new Set(Object.values(Object((await readJson(files, index)).weight_map)));
  return [...shards].map((shard) => partOf(index, shard));
}

async function externalData(files: Files, file: string, folder: string): Promise<string[]> {
  // Reading the graph takes a while, and most repositories have no file that could be its data.
  const prefix = file.slice(0, -posix.basename(file).length);
  const mayBeData = (path: string): boolean =>
    path.startsWith(prefix) && !/\.(onnx|json|md|txt|jinja|gitattributes)$/.test(path);
  const listed = await files.listIfKnown();
  if (listed?.includes(file) && !listed.some(mayBeData)) return [];
  const { externalDataOf } = await import('@tensorport/onnx/tools');
  return (await externalDataOf(join(folder, file))).map((location) => partOf(file, location));
}
